export interface ApprovalView {
  id: string;
  caller: string;
  tool: string;
  project?: string | undefined;
  details: string;
  /** Whether `details` leaves something out. */
  isCut: boolean;
  expiresAt: number;
}

export interface CallDetails {
  details: string;
  isCut: boolean;
}

export interface PinView {
  server: string;
  project?: string | undefined;
  tool: string;
  digest: string;
  /** Both definitions as JSON, in lines that start with `+`, `-` or a space. */
  difference: string;
  isRefused: boolean;
  /** The console's own process serves an accepted version, so this one was seen earlier or by another process. */
  isSeenElsewhere: boolean;
}

/** What is left for a person to decide. */
export interface WaitingView {
  approvals: ApprovalView[];
  pins: PinView[];
  refusedPins: PinView[];
  /** Why some of these could not be read. While there is a reason, the lists may lack something. */
  waitingProblems: string[];
  /** By the clock that `expiresAt` goes by, which the browser's need not agree with. */
  waitingReadAt: number;
}
