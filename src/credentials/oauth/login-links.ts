import { randomBytes } from 'node:crypto';
import { isJsonObject } from '../../core/json.js';
import { digestOf } from '../../system/digest.js';
import type { Services } from '../../system/services.js';
import type { StateStore } from '../../system/state/file-store.js';
import type { Account } from './account.js';
import type { BegunLogin } from './begun-login.js';

export const LOGIN_PATH = '/login';
export const LINK_MINUTES = 10;
const LINK_MS = LINK_MINUTES * 60_000;
/** Anybody who has a link can start a sign-in, and each is a request to the identity provider. */
const MOST_SIGN_INS = 10;

/** The first half of a ticket is the key of an account, and the second is random. */
const TICKET = /^([\da-f]{64})\.[\w-]{32}$/;

interface Link {
  ticket: string;
  expiresAt: number;
  signIns: number;
}

/** A browser that was sent to a provider: to show who it is for `link`, or without one to give its consent. */
export interface Visit {
  /** The ticket that it comes back with. */
  state: string;
  /** The digest of its cookie. */
  browser: string;
  link?: string | undefined;
  login: BegunLogin;
  expiresAt: number;
}

export interface Addressee {
  server: string;
  caller: string;
  /** Of the account. */
  key: string;
}

/** One for each account, so that no caller can make more. */
interface Pending extends Addressee {
  links: Link[];
  visits: Visit[];
}

export const newTicket = (key: string): string => `${key}.${randomBytes(24).toString('base64url')}`;

/** The logins that callers have been offered or have begun. Any replica can take the next step of one. */
export class LoginLinks {
  readonly #store: StateStore<Pending>;

  constructor({ state }: Services) {
    this.#store = state.store({ name: 'login-links', version: 1, isValid: isPending, isSecret: true });
  }

  /** A link is handed out again for the first half of its life, so repeated calls do not spoil the one that is open. */
  async offer({ key, server }: Account, caller: string): Promise<string> {
    let link: Link = { ticket: newTicket(key), expiresAt: Date.now() + LINK_MS, signIns: 0 };
    await this.#store.update(key, (stored) => {
      const { links, visits } = unexpired(stored);
      const fresh = links.find((one) => one.expiresAt > Date.now() + LINK_MS / 2 && one.signIns < MOST_SIGN_INS);
      link = fresh ?? link;
      return { key, server: server.name, caller, visits, links: fresh ? links : [...links.slice(-1), link] };
    });
    return link.ticket;
  }

  /** Undefined unless the link can still be used. */
  async addresseeOf(ticket: string): Promise<Addressee | undefined> {
    const pending = await this.#read(ticket);
    return linkIn(pending, ticket) && pending;
  }

  /** True for just one of those who try. */
  async spend(ticket: string): Promise<boolean> {
    return this.#change(ticket, (pending) => linkIn(pending, ticket) && { ...pending, links: [] });
  }

  /** False when the link has had too many. */
  async countSignIn(ticket: string): Promise<boolean> {
    return this.#change(ticket, (pending) => {
      const link = linkIn(pending, ticket);
      return link && link.signIns++ < MOST_SIGN_INS ? pending : undefined;
    });
  }

  /** It replaces an earlier visit of its kind. False if the caller was logged out meanwhile. */
  async addVisit(visit: Omit<Visit, 'expiresAt'>): Promise<boolean> {
    return this.#change(visit.state, (pending) => {
      const others = pending.visits.filter(({ link }) => (link === undefined) !== (visit.link === undefined));
      return { ...pending, visits: [...others, { ...visit, expiresAt: Date.now() + LINK_MS }] };
    });
  }

  async visitWith(state: string): Promise<(Addressee & Visit) | undefined> {
    const pending = await this.#read(state);
    const visit = visitIn(pending, state);
    return pending && visit && { ...pending, ...visit };
  }

  /** True for just one of those who try. */
  async endVisit(state: string): Promise<boolean> {
    return this.#change(state, (pending) => {
      const visit = visitIn(pending, state);
      return visit && { ...pending, visits: pending.visits.filter((other) => other !== visit) };
    });
  }

  async withdraw(key: string): Promise<void> {
    await this.#store.update(key, () => undefined);
  }

  async #read(ticket: string): Promise<Pending | undefined> {
    const key = TICKET.exec(ticket)?.[1];
    return key === undefined ? undefined : this.#store.read(key);
  }

  /** Returns false, and changes nothing, if `change` returns undefined. */
  async #change(ticket: string, change: (pending: Pending) => Pending | undefined): Promise<boolean> {
    const key = TICKET.exec(ticket)?.[1];
    let changed: Pending | undefined;
    if (key === undefined) return false;
    await this.#store.update(key, (stored) => {
      changed = stored && change(stored);
      return changed ?? stored;
    });
    return changed !== undefined;
  }
}

function unexpired(pending: Pending | undefined): Pick<Pending, 'links' | 'visits'> {
  const isValid = ({ expiresAt }: Link | Visit): boolean => expiresAt > Date.now();
  return { links: pending?.links.filter(isValid) ?? [], visits: pending?.visits.filter(isValid) ?? [] };
}

// Digests are compared, so that the time taken says nothing of a ticket.
const linkIn = (pending: Pending | undefined, given: string): Link | undefined =>
  unexpired(pending).links.find(({ ticket }) => digestOf(ticket) === digestOf(given));
const visitIn = (pending: Pending | undefined, given: string): Visit | undefined =>
  unexpired(pending).visits.find(({ state }) => digestOf(state) === digestOf(given));

function isPending(value: unknown): value is Pending {
  return isJsonObject(value) && Array.isArray(value.links) && Array.isArray(value.visits);
}
