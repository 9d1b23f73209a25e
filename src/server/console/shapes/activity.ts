import type { Found } from '../../../gateway/audit/search/found.js';

export type { Column, Found, Row, Totals } from '../../../gateway/audit/search/found.js';

/** A search of the whole audit log. */
export type HistoryView = { isOn: false } | ({ isOn: true; hasArguments: boolean } & Found);

/** The end of the audit log. */
export interface ActivityView {
  isOn: boolean;
  /** Lines of the audit log, each with a rising `seq`. */
  entries: ({ seq: number } & Record<string, unknown>)[];
}
