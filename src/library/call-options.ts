import type { Progress } from '../core/call-context.js';

export interface CallOptions {
  signal?: AbortSignal;
  /** A built-in tool that has its answer as a value returns that too, as `structuredContent`. */
  wantsData?: boolean;
  onProgress?(update: Progress): void;
}
