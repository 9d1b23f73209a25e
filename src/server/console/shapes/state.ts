import type { WaitingView } from './approvals.js';
import type { SourceView } from './sources.js';

export interface StateView extends WaitingView {
  version: string;
  /** Changes when the tools do. */
  catalog: number;
  sources: SourceView[];
  listedTokens: number;
  faults: string[];
  notes: string[];
}
