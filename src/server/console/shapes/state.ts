import type { WaitingView } from './approvals.js';
import type { SourcesState } from './sources.js';

export interface StateView extends SourcesState, WaitingView {
  version: string;
  /** Differs after a restart. */
  run: string;
  /** Changes when the tools do. */
  catalog: number;
  listedTokens: number;
  faults: string[];
  notes: string[];
}
