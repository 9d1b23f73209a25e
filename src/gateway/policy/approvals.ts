import { randomBytes } from 'node:crypto';
import type { AuditSettings } from '../../config/settings.js';
import { StateError, type StateStore } from '../../system/state/file-store.js';
import type { SharedState } from '../../system/state/shared-state.js';
import { endsInCut, shortened } from './call-details.js';

const PENDING_MINUTES = 60;
const GRANTED_MINUTES = 15;
const MOST_FOR_ONE_CALLER = 50;
const MOST_IN_ALL = 500;
export const SHOWN_CHARS = 32_000;
const MOST_KEPT_CHARS = 2_000_000;

export interface Approval {
  id: string;
  caller: string;
  tool: string;
  /** The folder of the project that the call was made in. */
  project?: string | undefined;
  /** The arguments, for a person to read. */
  details: string;
  /** The length of the whole text, if `details` is only a part of it. */
  wholeChars?: number | undefined;
  /** The audit log of the process that asked, which gets the decision too. It is null if that keeps none. */
  audit?: AuditSettings | null | undefined;
  /** The digest of the caller, the tool, the arguments and all else that the approval is bound to. */
  digest: string;
  isGranted: boolean;
  expiresAt: number;
}

export type ApprovalRequest = Pick<Approval, 'caller' | 'tool' | 'project' | 'details' | 'digest' | 'audit'>;

export const isCut = ({ wholeChars, details }: Approval): boolean => wholeChars !== undefined || endsInCut(details);

/** The calls that wait for a person, and those that a person has let through once. */
export class Approvals {
  readonly #store: StateStore<Approval[]>;
  /** The whole details of long calls, by id. They are kept apart because the list is read every second. */
  readonly #longDetails: StateStore<string>;

  constructor(state: SharedState) {
    this.#store = state.store<Approval[]>({ name: 'approvals', version: 1, isValid: Array.isArray });
    this.#longDetails = state.store<string>({ name: 'approval-details', version: 1 });
  }

  /** Uses up the grant for this call. Without one, the call is left waiting. */
  async claim(request: ApprovalRequest): Promise<Approval> {
    const { details } = request;
    let found: Approval = {
      ...request,
      ...(details.length > SHOWN_CHARS && { details: shortened(details, SHOWN_CHARS), wholeChars: details.length }),
      id: randomBytes(5).toString('hex'),
      isGranted: false,
      expiresAt: after(PENDING_MINUTES),
    };
    await this.#change(async (approvals) => {
      const known = approvals.find(({ digest }) => digest === request.digest);
      found = known ?? found;
      if (known) return known.isGranted ? approvals.filter((other) => other !== known) : approvals;
      // A flood pushes out only its own caller's requests.
      const own = approvals.filter(({ caller, isGranted }) => caller === request.caller && !isGranted);
      const others = approvals.filter((other) => own.length < MOST_FOR_ONE_CALLER || other !== own[0]);
      if (others.length >= MOST_IN_ALL) throw new StateError(`${MOST_IN_ALL} calls wait for approval already.`);
      if (hasLongDetails(found)) await this.#longDetails.update(found.id, () => details);
      return [...others, found];
    });
    return found;
  }

  async pending(): Promise<Approval[]> {
    return unexpired(await this.#store.read('all')).filter(({ isGranted }) => !isGranted);
  }

  /** As much of a waiting call as is kept. */
  async detailsOf(approval: Approval): Promise<{ details: string; isCut: boolean }> {
    const whole = hasLongDetails(approval) ? await this.#longDetails.read(approval.id) : undefined;
    return { details: whole ?? approval.details, isCut: whole === undefined && isCut(approval) };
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

  async #change(change: (approvals: Approval[]) => Approval[] | Promise<Approval[]>): Promise<void> {
    await this.#store.update('all', async (stored = []) => {
      const changed = await change(unexpired(stored));
      for (const { id } of stored.filter((approval) => hasLongDetails(approval) && !changed.includes(approval)))
        await this.#longDetails.update(id, () => undefined);
      return changed;
    });
  }
}

const hasLongDetails = ({ wholeChars, isGranted }: Approval): boolean =>
  !isGranted && wholeChars !== undefined && wholeChars <= MOST_KEPT_CHARS;
const after = (minutes: number): number => Date.now() + minutes * 60_000;
const unexpired = (approvals: Approval[] = []): Approval[] =>
  approvals.filter(({ expiresAt }) => expiresAt > Date.now());
