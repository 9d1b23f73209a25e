import type { ApprovalView, PinView } from './approvals.js';
import type { SourceView } from './sources.js';

export interface StateView {
  version: string;
  /** Changes when the tools do. */
  catalog: number;
  sources: SourceView[];
  listedTokens: number;
  faults: string[];
  notes: string[];
  approvals: ApprovalView[];
  pins: PinView[];
}
