import type { JsonObject } from '../../core/json.js';

/** What a client must be able to do for an input request, such as `elicitation` with the feature `url`. */
export interface Requirement {
  capability: string;
  feature: string | undefined;
}

/** A family of protocol versions that differ in nothing that toolpier has to act on. */
export interface Revision {
  /** The newest first. */
  readonly versions: readonly string[];
  /** Whether there is no `initialize`: each request describes its client, and an input request is a result. */
  readonly isStateless: boolean;
  /** Turns a result from a source of any revision into the form that this one has. */
  adaptResult(result: JsonObject, method: { name: string; isCacheable?: boolean }): JsonObject;
  adaptError(error: unknown): unknown;
  /** The error for a call that needs what its client did not declare. */
  missingCapability(message: string, requirement: Requirement): Error;
}
