import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Caller } from '../../core/caller.js';
import { ToolError } from '../../core/errors.js';
import type { LongText, TextOutput, ToolResult } from '../../core/result.js';
import { MAX_SPOOL_CHARS, spooling } from '../../system/spool.js';
import type { Cluster } from '../../system/state/shared-state.js';
import type { Call } from '../call.js';
import { cutOutput } from './cut.js';

const MOST_KEPT = 100;
const KEPT_MINUTES = 60;

/** The whole text of results that were cut. The least recently read go first. */
export class OutputStore {
  readonly #kept = new LRUCache<string, { owner: string; text: LongText }>({
    max: MOST_KEPT,
    maxSize: 4 * MAX_SPOOL_CHARS,
    sizeCalculation: ({ text }) => text.length,
    ttl: KEPT_MINUTES * 60_000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: ({ text }) => text.dispose(),
  });

  constructor(private readonly cluster: () => Cluster | undefined) {}

  /** The result, cut to `limit`. What is cut off can be read on any replica by the time that this settles. */
  cut(output: TextOutput | ToolResult, limit: number, { caller, wantsData }: Call): ToolResult | Promise<ToolResult> {
    // The data may be read from the text, which cutting disposes of.
    const data = wantsData ? output.data : undefined;
    const copies: Promise<unknown>[] = [];
    const result = cutOutput(output, limit, (text) => {
      const id = randomBytes(8).toString('hex');
      this.#kept.set(id, { owner: caller.name, text });
      // Without Redis, this replica still has it.
      const copy = this.cluster()
        ?.keepText(id, caller.name, text, KEPT_MINUTES * 60_000)
        .catch(() => {});
      if (copy) copies.push(copy);
      return id;
    });
    if (data !== undefined) result.structuredContent = data;
    return copies.length > 0 ? Promise.all(copies).then(() => result) : result;
  }

  async get(caller: Caller, id: string): Promise<LongText> {
    const kept = this.#kept.get(id);
    if (kept?.owner === caller.name) return kept.text;
    const text = await spooling(async (spool) =>
      (await this.cluster()?.fetchText(id, caller.name, spool)) ? spool : spool.dispose(),
    );
    if (text) {
      this.#kept.set(id, { owner: caller.name, text });
      return text;
    }
    throw new ToolError(
      `No output is stored under that id. The last ${MOST_KEPT} are kept for ${KEPT_MINUTES} minutes; run the first call again.`,
    );
  }

  clear(): void {
    this.#kept.clear();
  }
}
