import type { JsonObject } from '../../core/json.js';

/** What toolpier keeps of an OpenAPI document. It is plain JSON, so it can be stored in place of reading the document again. */
export interface ApiDescription {
  readonly title: string;
  /** What the API is for, in a sentence or two. */
  readonly summary: string;
  /** The first server, with its variables' defaults. It may be relative to where the document came from. */
  readonly serverUrl?: string | undefined;
  /** The ways to authenticate that the document offers, most used first. */
  readonly credentials: readonly WantedCredential[];
  readonly operations: readonly Operation[];
  /** Operations that cannot be used, each as `METHOD /path`. */
  readonly leftOut: readonly { readonly operation: string; readonly reason: string }[];
}

export type WantedCredential = { readonly description?: string | undefined } & (
  | { readonly kind: 'apiKey'; readonly in: 'header' | 'query' | 'cookie'; readonly name: string }
  | { readonly kind: 'http'; readonly scheme: string }
  | { readonly kind: 'oauth'; readonly authorizationUrl?: string | undefined; readonly tokenUrl?: string | undefined }
  | { readonly kind: 'openIdConnect'; readonly url: string }
);

export interface Operation {
  /** The tool's name without its prefix, unique in the API. */
  readonly name: string;
  readonly description: string;
  /** In upper case. */
  readonly method: string;
  /** With `{placeholders}`, as the document has it. */
  readonly path: string;
  readonly parameters: readonly Parameter[];
  readonly body?: RequestBody | undefined;
  /** The `Accept` header, from the media types of its successful replies. */
  readonly accept?: string | undefined;
  readonly inputSchema: JsonObject;
  /** Its servers, if they are not those of the document. */
  readonly ownServers?: readonly string[] | undefined;
}

/** How a value is written in a URL, a header or a form. */
export interface Serialization {
  readonly style:
    | 'simple'
    | 'label'
    | 'matrix'
    | 'form'
    | 'cookie'
    | 'spaceDelimited'
    | 'pipeDelimited'
    | 'tabDelimited'
    | 'deepObject';
  readonly explode: boolean;
  readonly allowReserved?: boolean | undefined;
  /** When set, the value is written whole in this media type, and the style does not apply. */
  readonly mediaType?: string | undefined;
}

export interface Parameter extends Serialization {
  readonly name: string;
  readonly in: 'path' | 'query' | 'querystring' | 'header' | 'cookie';
  /** The tool's argument. It differs from `name` only where that is taken, or clients would refuse it. */
  readonly argument: string;
}

/** The argument `body`. One of kind `binary` is given as `{"path": ...}`. */
export interface RequestBody {
  readonly kind: 'json' | 'form' | 'multipart' | 'text' | 'binary';
  readonly mediaType: string;
  /** The fields of a form or multipart body that are files, or are not written in the default way. */
  readonly fields?: Readonly<Record<string, BodyField>> | undefined;
}

export interface BodyField extends Partial<Serialization> {
  /** It is given as `{"path": ...}`, or a list of those. */
  readonly isFile?: boolean | undefined;
}
