export interface ToolView {
  name: string;
  source: string;
  description: string;
  effect: string;
  needsApproval: boolean;
  tokens: number;
  inputSchema: Record<string, unknown>;
}
