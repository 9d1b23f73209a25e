import { randomBytes } from 'node:crypto';
import type { AuditSettings } from '../../config/settings.js';
import { StateError, type StateStore } from '../../system/state/file-store.js';
import type { SharedState } from '../../system/state/shared-state.js';

const PENDING_MINUTES = 60;
const GRANTED_MINUTES = 15;
const MOST_FOR_ONE_CALLER = 50;
const MOST_IN_ALL = 500;
export const SHOWN_CHARS = 32_000;

export interface Approval {
  id: string;
  caller: string;
  tool: string;
  /** The folder of the project that the call was made in. */
  project?: string | undefined;
  /** The arguments, for a person to read. */
  details: string;
  /** The audit log of the process that asked, which gets the decision too. It is null if that keeps none. */
  audit?: AuditSettings | null | undefined;
  /** The digest of the caller, the tool, the arguments and all else that the approval is bound to. */
  digest: string;
  isGranted: boolean;
  expiresAt: number;
}

export type ApprovalRequest = Pick<Approval, 'caller' | 'tool' | 'project' | 'details' | 'digest' | 'audit'>;

/** The calls that wait for a person, and those that a person has let through once. */
export class Approvals {
  readonly #store: StateStore<Approval[]>;

  constructor(state: SharedState) {
    this.#store = state.store<Approval[]>({ name: 'approvals', version: 1, isValid: Array.isArray });
  }

  /** Uses up the grant for this call. Without one, the call is left waiting. */
  async claim(request: ApprovalRequest): Promise<Approval> {
    const { details } = request;
    const shown =
      details.length > SHOWN_CHARS
        ? `${details.slice(0, SHOWN_CHARS)}\n[${details.length - SHOWN_CHARS} more characters are not shown]`
        : details;
    let found: Approval = {
      ...request,
      details: shown,
      id: randomBytes(5).toString('hex'),
      isGranted: false,
      expiresAt: after(PENDING_MINUTES),
    };
    await this.#change((approvals) => {
      const known = approvals.find(({ digest }) => digest === request.digest);
      found = known ?? found;
      if (known) return known.isGranted ? approvals.filter((other) => other !== known) : approvals;
      // A flood pushes out only its own caller's requests.
      const own = approvals.filter(({ caller, isGranted }) => caller === request.caller && !isGranted);
      const others = approvals.filter((other) => own.length < MOST_FOR_ONE_CALLER || other !== own[0]);
      if (others.length >= MOST_IN_ALL) throw new StateError(`${MOST_IN_ALL} calls wait for approval already.`);
      return [...others, found];
    });
    return found;
  }

  async pending(): Promise<Approval[]> {
    return unexpired(await this.#store.read('all')).filter(({ isGranted }) => !isGranted);
  }

  /** The ids of those that wait, or that are granted and not used yet. */
  async openIds(): Promise<Set<string>> {
    return new Set(unexpired(await this.#store.read('all')).map(({ id }) => id));
  }

  /** Returns the approval, or undefined if none with this id waits. */
  async settle(id: string, isGranted: boolean): Promise<Approval | undefined> {
    let settled: Approval | undefined;
    await this.#change((approvals) => {
      settled = approvals.find((approval) => approval.id === id && !approval.isGranted);
      const others = approvals.filter((approval) => approval !== settled);
      return settled && isGranted ? [...others, { ...settled, isGranted, expiresAt: after(GRANTED_MINUTES) }] : others;
    });
    return settled;
  }

  async #change(change: (approvals: Approval[]) => Approval[]): Promise<void> {
    await this.#store.update('all', (stored) => change(unexpired(stored)));
  }
}

const after = (minutes: number): number => Date.now() + minutes * 60_000;
const unexpired = (approvals: Approval[] = []): Approval[] =>
  approvals.filter(({ expiresAt }) => expiresAt > Date.now());
