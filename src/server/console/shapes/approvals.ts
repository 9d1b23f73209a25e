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
