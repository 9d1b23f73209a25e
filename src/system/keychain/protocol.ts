export type KeychainRequest =
  | { action: 'get'; names: readonly string[] }
  | { action: 'set'; name: string; value: string }
  | { action: 'remove'; name: string }
  | { action: 'list' };

export interface KeychainResults {
  /** In the order of the names, with null for one that is not stored. */
  get: (string | null)[];
  set: null;
  remove: boolean;
  list: string[];
}

export type KeychainReply<Result> = { result: Result } | { error: string };
