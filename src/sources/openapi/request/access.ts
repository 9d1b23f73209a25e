import type { SendHttp } from '../../../system/http-client.js';

/** How the calls of one API reach it. */
export interface ApiAccess {
  /** Its path goes before each operation's, and its query is part of every request. */
  readonly baseUrl: URL;
  /** From the config. They go only to the origin of `baseUrl`. */
  readonly headers: Readonly<Record<string, string>>;
  /** Adds the login, so it is used only for that origin. */
  readonly send: SendHttp;
  readonly sendAnonymously: SendHttp;
  readonly timeoutMs: number;
  /** Hides secrets, which an API may quote in an error or a link. */
  redact(text: string): string;
}
