import { AuditReader } from '../../../gateway/audit/reader.js';
import { queryFrom } from '../../../gateway/audit/search/query.js';
import { SearchThread } from '../../../gateway/audit/search/thread.js';
import { KeyedQueue } from '../../../system/keyed-queue.js';
import { type Exchange, queryOf } from '../../http/exchange.js';
import type { ConsoleContext, Endpoint } from '../endpoint.js';
import type { ActivityView, HistoryView } from '../shapes/activity.js';

const ENTRIES_KEPT = 2000;
const BYTES_READ_BACK = 2 << 20;

export function activityEndpoints({ app }: ConsoleContext): Record<'activity' | 'history', Endpoint> {
  const thread = new SearchThread();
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

  async function history(exchange: Exchange): Promise<HistoryView> {
    const { audit } = app.settings;
    if (!audit) return { isOn: false };
    const found = await thread.search(audit, queryFrom(queryOf(exchange)), exchange.interruptSignal());
    return { isOn: true, hasArguments: audit.arguments, ...found };
  }

  return {
    history,
    activity: (exchange) => turns.run('', () => entriesAfter(Number(queryOf(exchange).get('after')))),
  };
}
