export interface HttpRequest {
  url: URL;
  method: string;
  /** The names are in lower case. */
  headers: Record<string, string>;
  /** A function streams the bytes, from the start each time that it is called. */
  body?: string | (() => AsyncIterable<Buffer>) | undefined;
  /** The only time limit, since a tool call or an event stream may rightly be silent for long. */
  signal: AbortSignal;
}

/** Its body must be read or discarded, once. */
export interface HttpResponse {
  readonly status: number;
  header(name: string): string | undefined;
  /** For a header whose lines cannot be joined, as those of `set-cookie`. */
  headerLines(name: string): readonly string[];
  /** Gives the body expanded, and settles when it ends. An error that `onChunk` throws ends the request. */
  read(onChunk: (chunk: Buffer) => void): Promise<void>;
  /** Throws a BodyTooLargeError past `maxBytes`. */
  bytes(maxBytes: number): Promise<Buffer>;
  /** The same, as UTF-8. */
  text(maxBytes: number): Promise<string>;
  discard(): void;
}

/** Follows no redirect. Throws the signal's reason or an UnreachableError. */
export type SendHttp = (request: HttpRequest) => Promise<HttpResponse>;
