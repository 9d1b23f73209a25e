import { randomBytes } from 'node:crypto';
import type { Caller } from '../../core/caller.js';
import { ToolError } from '../../core/errors.js';
import { OwnedCache } from '../../core/owned-cache.js';
import type { LongText, TextOutput, ToolResult } from '../../core/result.js';
import { MAX_SPOOL_CHARS, spooling } from '../../system/spool.js';
import type { Cluster } from '../../system/state/shared-state.js';
import type { Call } from '../call.js';
import { cutOutput } from './cut.js';

const MOST_KEPT = 100;
const KEPT_MINUTES = 60;
const SWEEP_MS = 60_000;
const LIMITS = {
  ttlMs: KEPT_MINUTES * 60_000,
  ofOneCaller: { entries: MOST_KEPT, size: 4 * MAX_SPOOL_CHARS },
  inAll: { entries: 10_000, size: 16 * MAX_SPOOL_CHARS },
};

/** The whole text of results that were cut. Of each caller's texts, the least recently read go first. */
export class OutputStore {
  readonly #kept = new OwnedCache<LongText>(LIMITS, (text) => text.dispose());
  #sweeper: NodeJS.Timeout | undefined;

  constructor(private readonly cluster: () => Cluster | undefined) {}

  /** The result, cut to `limit`. What is cut off can be read on any replica by the time that this settles. */
  cut(
    output: TextOutput | ToolResult,
    limit: number,
    { caller, wantsData, addsData }: Call,
    keepsStructure = false,
  ): ToolResult | Promise<ToolResult> {
    // The data may be read from the text, which cutting disposes of.
    const data = wantsData || addsData ? output.data : undefined;
    const copies: Promise<unknown>[] = [];
    const keep = (text: LongText): string | undefined => {
      const id = randomBytes(8).toString('hex');
      if (!this.#keep(caller, id, text)) return undefined;
      // Without Redis, this replica still has it.
      const copy = this.cluster()
        ?.keepText(id, caller.name, text, LIMITS)
        .catch(() => {});
      if (copy) copies.push(copy);
      return id;
    };
    const result = cutOutput(output, limit, keep, keepsStructure);
    if (data !== undefined) result.structuredContent = data;
    return copies.length > 0 ? Promise.all(copies).then(() => result) : result;
  }

  async get(caller: Caller, id: string): Promise<LongText> {
    const text = this.#kept.get(caller.name, id) ?? (await this.#fetch(caller, id));
    // Without Redis, this replica still has it.
    this.cluster()
      ?.renewText(id, caller.name, text, LIMITS.ttlMs)
      .catch(() => {});
    return text;
  }

  clear(): void {
    clearInterval(this.#sweeper);
    this.#kept.clear();
  }

  #keep({ name }: Caller, id: string, text: LongText): boolean {
    this.#sweeper ??= setInterval(() => this.#kept.dropUnusedFor(LIMITS.ttlMs), SWEEP_MS).unref();
    return this.#kept.set(name, id, text, text.length);
  }

  async #fetch(caller: Caller, id: string): Promise<LongText> {
    const text = await spooling(async (spool) =>
      (await this.cluster()?.fetchText(id, caller.name, spool)) ? spool : spool.dispose(),
    );
    if (!text) {
      throw new ToolError(
        `No output is stored under that id. The last ${MOST_KEPT} are kept for ${KEPT_MINUTES} minutes; run the first call again.`,
      );
    }
    // Another call may have fetched it meanwhile, and still be reading that copy.
    const fetchedMeanwhile = this.#kept.get(caller.name, id);
    if (!fetchedMeanwhile && this.#keep(caller, id, text)) return text;
    text.dispose();
    if (fetchedMeanwhile) return fetchedMeanwhile;
    throw new ToolError(
      'The room for stored output is full, so this one cannot be read now. Try later.',
      'unavailable',
    );
  }
}
