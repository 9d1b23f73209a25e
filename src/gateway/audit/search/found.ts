// What a search of the audit log gives. The console's page imports these types too.

export interface Row {
  /** Stays the same while the log grows and rotates. */
  id: string;
  entry: Record<string, unknown>;
}

export interface Totals {
  calls: number;
  /** Errors and refusals. */
  failures: number;
  events: number;
  /** The 95th percentile of the calls' times, rounded up to two digits. */
  slowMs: number;
}

export interface Column extends Totals {
  start: number;
}

export interface Found {
  /** One page, the newest first. */
  rows: Row[];
  /** How many matching lines come before and after this page. */
  newer: number;
  older: number;
  /** These two cover every line that matches. */
  totals: Totals;
  columns: Column[];
  columnMs: number;
  /** The rest is of the whole log, whatever matches. */
  lines: number;
  oldest: number | undefined;
  damaged: number;
  /** How many lines toolpier has recorded that it could not write. */
  lost: number;
  names: Record<'tool' | 'caller' | 'project', string[]>;
}
