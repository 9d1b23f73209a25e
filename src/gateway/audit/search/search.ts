import type { AuditSettings } from '../../../config/settings.js';
import type { JsonObject } from '../../../core/json.js';
import type { AuditLine } from '../file-cursor.js';
import { matcherOf, timeOf } from '../filter.js';
import { AuditReader } from '../reader.js';
import type { Found } from './found.js';
import { Page } from './page.js';
import type { AuditQuery } from './query.js';
import { Timeline } from './timeline.js';

/** Names are offered as a help in typing. One past these can still be searched for. */
const MOST_NAMES = 500;
const NAMED_FIELDS = ['tool', 'caller', 'project'] as const;

/** One query's result. It reads the whole log once, and after that only what is appended. */
export class AuditSearch {
  readonly #reader: AuditReader;
  readonly #matches: (entry: JsonObject) => boolean;
  /** Tested apart from the other filters, since parsing a line's time again would be much of a search's cost. */
  readonly #since: number;
  readonly #until: number;
  readonly #timeline: Timeline;
  readonly #page: Page;
  readonly #names = { tool: new Set<string>(), caller: new Set<string>(), project: new Set<string>() };
  #lines = 0;
  #unusable = 0;
  #lost = 0;
  #oldest: number | undefined;

  constructor(settings: AuditSettings, query: AuditQuery) {
    this.#reader = new AuditReader(settings);
    this.#matches = matcherOf({ ...query, since: undefined });
    this.#since = query.since ?? 0;
    this.#until = query.until ?? Infinity;
    this.#timeline = new Timeline(query);
    this.#page = new Page(query);
  }

  /** Whether it counts lines that rotation has since deleted. */
  get isOutdated(): boolean {
    return this.#reader.hasLostFile;
  }

  /** One that is aborted goes on from there the next time. */
  async update(signal: AbortSignal): Promise<Found> {
    signal.throwIfAborted();
    for await (const lines of this.#reader.batches()) {
      const now = Date.now();
      for (const line of lines) this.#add(line, now);
      signal.throwIfAborted();
    }
    const now = Date.now();
    const counts = this.#timeline.summary(now);
    const { tool, caller, project } = this.#names;
    return {
      ...counts,
      ...this.#page.summary(counts.totals.calls + counts.totals.events, this.#timeline.movingStart(now)),
      lines: this.#lines,
      oldest: this.#oldest,
      damaged: this.#reader.damaged + this.#unusable,
      lost: this.#lost,
      names: { tool: [...tool].sort(), caller: [...caller].sort(), project: [...project].sort() },
    };
  }

  #add(line: AuditLine, now: number): void {
    const { entry } = line;
    const time = timeOf(entry);
    if (!(time >= 0) || typeof (entry.event ?? entry.tool) !== 'string') {
      this.#unusable++;
      return;
    }
    this.#note(entry, time);
    const isInPeriod = time >= Math.max(this.#since, this.#timeline.movingStart(now)) && time < this.#until;
    if (!isInPeriod || !this.#matches(entry)) return;
    this.#timeline.add(entry, time, now);
    this.#page.add(line, time);
  }

  #note(entry: JsonObject, time: number): void {
    this.#lines++;
    this.#oldest = Math.min(this.#oldest ?? time, time);
    if (entry.event === 'lines_lost') this.#lost += Number(entry.count) || 0;
    for (const field of NAMED_FIELDS) {
      const name = entry[field];
      if (typeof name === 'string' && this.#names[field].size < MOST_NAMES) this.#names[field].add(name);
    }
  }
}
