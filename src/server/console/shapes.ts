// What the console's API returns. The page imports these types, and nothing else of the server.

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

export interface ApprovalView {
  id: string;
  caller: string;
  tool: string;
  project?: string | undefined;
  details: string;
  expiresAt: number;
}

export interface PinView {
  server: string;
  tool: string;
  digest: string;
  difference: string;
}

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

export interface ToolView {
  name: string;
  source: string;
  description: string;
  effect: string;
  needsApproval: boolean;
  tokens: number;
  inputSchema: Record<string, unknown>;
}

export interface ActivityView {
  isOn: boolean;
  /** Lines of the audit log, each with a rising `seq`. */
  entries: ({ seq: number } & Record<string, unknown>)[];
}

export interface ClientView {
  id: string;
  title: string;
  file: string;
  command: string;
  stdio: string;
  http: string | undefined;
}
