import { AuditReader } from '../../../gateway/audit/reader.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';
import { queryOf } from '../../http/exchange.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { ActivityView } from '../shapes/activity.js';

const ENTRIES_KEPT = 2000;
const BYTES_READ_BACK = 2 << 20;

export function activityEndpoints({ app }: ConsoleContext): Record<'activity', Endpoint> {
  const turns = new KeyedQueue();
  let activity: { file: string; reader: AuditReader; entries: ActivityView['entries'] } | undefined;
  let lastSeq = 0;

  /** From the file, so that the calls of toolpier's stdio processes show too. */
  async function entriesAfter(seq: number): Promise<ActivityView> {
    const { audit } = app.settings;
    if (!audit) return { isOn: false, entries: [] };
    if (activity?.file !== audit.file)
      activity = { file: audit.file, reader: new AuditReader(audit, BYTES_READ_BACK), entries: [] };
    const { reader, entries } = activity;
    for await (const entry of reader.read()) {
      entries.push({ ...entry, seq: ++lastSeq });
      if (entries.length > 2 * ENTRIES_KEPT) entries.splice(0, ENTRIES_KEPT);
    }
    return { isOn: true, entries: entries.slice(-ENTRIES_KEPT).filter((entry) => entry.seq > (seq || 0)) };
  }

  return { activity: (exchange) => turns.run('', () => entriesAfter(Number(queryOf(exchange).get('after')))) };
}
