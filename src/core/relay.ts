import type { CallContext } from './call-context.js';
import type { JsonObject } from './json.js';

/** What a change notification can be about. Resource templates count as resources. */
export type ListKind = 'tools' | 'prompts' | 'resources';

export type RelayedMethod =
  'prompts/get' | 'resources/read' | 'completion/complete' | 'skills/get' | 'resources/directory/read';

export type ListName = 'tools' | 'prompts' | 'resources' | 'resourceTemplates' | 'skills';

export interface Inventory {
  /** As the server declared them. */
  readonly capabilities: JsonObject;
  readonly instructions: string | undefined;
  readonly prompts: readonly (JsonObject & { name: string })[];
  readonly resources: readonly (JsonObject & { uri: string })[];
  readonly resourceTemplates: readonly (JsonObject & { uriTemplate: string })[];
  /** Only of a server that has declared the skills extension. */
  readonly skills?: readonly (JsonObject & { uri: string })[];
}

export const EMPTY_INVENTORY: Inventory = {
  capabilities: {},
  instructions: undefined,
  prompts: [],
  resources: [],
  resourceTemplates: [],
};

/** What a source has besides tools. Names and URIs are its own; the gateway makes them public. */
export interface Relay {
  /** As last seen, all pages. The same object until something in it changes. */
  inventory(): Inventory;
  /** Settles when each list has first come, or has failed to, which may be after `start` has settled. */
  listed?(): Promise<void>;
  /** Fetches a list again if it has expired. Never rejects. */
  refresh?(list: ListName): Promise<void>;
  /** Throws as `Tool.run` does. */
  request(method: RelayedMethod, params: JsonObject, context: CallContext): Promise<JsonObject>;
  /** Hands `listener` the params of each update, across restarts, until the returned function is called. */
  subscribe?(uri: string, origin: CallContext, listener: (update: JsonObject) => void): Promise<() => void>;
  /** A client's roots changed, or the sole client has just come. */
  rootsChanged?(session: string): void;
  soleClientCame?(): void;
}
