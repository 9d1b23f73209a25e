// A script runs in turns. Each message to its thread starts one, and between turns the script does nothing.

export interface CallRequest {
  id: number;
  name: string;
  /** The arguments, as JSON. */
  json: string;
}

export interface Reply {
  id: number;
  /** `text` is parsed if it is a JSON object or array. */
  kind: 'json' | 'text' | 'error';
  text: string;
}

export interface Failure {
  message: string;
  line?: number | undefined;
}

export type Ending = { returned: string | undefined } | { failure: Failure };

export type ToThread =
  | { type: 'start'; code: string; toolNames: string }
  /** `suspendedMs` is the time that the script's timers are not to count. */
  | { type: 'continue'; replies: Reply[]; suspendedMs: number }
  | { type: 'reset' };

export interface Turn {
  type: 'turn';
  calls: CallRequest[];
  /** When the next timer is due. */
  wakeInMs?: number | undefined;
  ending?: Ending | undefined;
  /** A rejection that nothing has handled so far. It is told only once the script has returned. */
  unhandled?: string | undefined;
  /** The thread has grown, or its engine has failed, so it must run no other script. */
  isSpent: boolean;
}

export type FromThread = Turn | { type: 'log'; text: string };
