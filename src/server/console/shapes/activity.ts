export interface ActivityView {
  isOn: boolean;
  /** Lines of the audit log, each with a rising `seq`. */
  entries: ({ seq: number } & Record<string, unknown>)[];
}
