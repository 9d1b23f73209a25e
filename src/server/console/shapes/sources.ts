export interface SourceView {
  name: string;
  state: 'starting' | 'ready' | 'idle' | 'down';
  protocol?: string | undefined;
  startMs?: number | undefined;
  tools: number;
  tokens: number;
  faults: string[];
  notes: string[];
  stderr: string;
  canRestart: boolean;
  canLogIn: boolean;
}
