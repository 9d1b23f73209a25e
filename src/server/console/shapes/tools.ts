export interface ToolRow {
  name: string;
  source: string;
  description: string;
  effect: string;
  /** Some calls of it wait for a person. It is all of them unless `asksOnlyBy` is set. */
  needsApproval: boolean;
  /** The rules that ask for an approval, where only some arguments need one. */
  asksOnlyBy?: string[] | undefined;
}

export interface ToolView extends ToolRow {
  tokens: number;
  inputSchema: Record<string, unknown>;
}

export interface ToolList {
  /** How many match, of which `rows` are the first. */
  total: number;
  rows: ToolRow[];
}

export interface ToolDetails extends ToolView {
  /** The schemas of the arguments that it takes though `inputSchema` does not list them. */
  unlisted: Record<string, unknown>;
}

export interface CallProgress {
  progress: number;
  total?: number;
  message?: string;
}

export interface CallResult {
  isError?: boolean;
  content?: unknown[];
  structuredContent?: unknown;
}

/** An event of a watched call. Any number with `progress` come before one of the others, which is the last. */
export interface CallEvent {
  progress?: CallProgress;
  result?: CallResult;
  approval?: { id: string; need: string };
}
