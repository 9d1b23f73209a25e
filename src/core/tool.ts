import type { CallContext } from './call-context.js';
import type { JsonObject } from './json.js';
import type { ToolOutput } from './result.js';
import type { PathAccess } from './roots.js';

/** `write` only adds; `destructive` can lose something that was there. */
export type Effect = 'read' | 'write' | 'destructive';

export interface PathArgument {
  access: PathAccess;
  /** Left out, the argument means the root, if there is just one. */
  orRoot?: boolean;
  /** An earlier path argument: the folder that a relative path starts at, if it is given. */
  from?: string | undefined;
  /** For a path inside an argument: the keys that lead to it from the arguments, looking through lists. */
  at?: readonly string[] | undefined;
}

export interface ToolTraits {
  readonly name: string;
  readonly description: string;
  readonly effect: Effect;
  /** A second call with the same arguments changes nothing more. Implied by `read`. */
  readonly idempotent?: boolean;
  /** It changes nothing but its caller's own login, so `readOnly` does not bar it. */
  readonly endsOwnLogin?: boolean;
  /** It reaches beyond this machine. */
  readonly openWorld?: boolean;
  /** The arguments that are paths. The gateway confines them before the tool runs. */
  readonly paths?: Readonly<Record<string, PathArgument>>;
  /** The arguments that take one value or a list of them. A rule judges each value. */
  readonly repeatedArguments?: readonly string[];
  /** It makes a reply of many megabytes in memory, so one caller's calls of such tools take turns. */
  readonly hasLargeReply?: boolean;
  /** The JSON Schema of the `data` that it returns when `wantsData` is set. It is made on demand, and never listed. */
  readonly dataSchema?: () => JsonObject;
  /** After this long the call's signal aborts. */
  readonly timeoutMs?: number;
  /** It is left out when another tool wants its name. Every built-in tool added after the first release has this. */
  readonly yieldsName?: boolean;
}

/** How the config changes one tool of a source. */
export interface Override {
  /** In place of the source's own name. The prefix goes before it. */
  readonly name?: string | undefined;
  readonly description?: string | undefined;
  readonly effect?: Effect | undefined;
  /** Fixed values, which a call cannot change. */
  readonly arguments?: JsonObject | undefined;
  /** The dotted paths to keep of a JSON result. */
  readonly fields?: readonly string[] | undefined;
}

export interface Tool extends ToolTraits {
  readonly inputSchema: JsonObject;
  /** Set if it takes arguments that `inputSchema` does not list. Rules and overrides go by this one. */
  readonly fullSchema?: () => JsonObject;
  /** Where it is listed, by default everywhere. It can be called through any interface. */
  readonly listed?: 'mcp' | 'rest' | 'nowhere';
  /** The tool of the same source that this is another name for, and whose rules bind it. */
  readonly aliasOf?: string;
  /** An upstream's own definition, which is listed with every field that it has. */
  readonly relayed?: JsonObject;
  /** The schemas of that definition are listed with no repair. */
  readonly keepsSchemas?: boolean;
  /** `validate` passes values of any type, so a rule checks those that it judges, as it does for an upstream. */
  readonly leavesValuesUnchecked?: boolean;
  /** Why it is neither listed nor run for now, and the fix. */
  readonly withheld?: string | undefined;
  /** Set by the gateway, once it has applied it. `wholeSchema` still has the fixed arguments. */
  readonly override?: Override & { readonly wholeSchema: JsonObject | undefined };
  /** Returns the arguments with their defaults, or throws an `invalid` ToolError. */
  validate(args: JsonObject): JsonObject | Promise<JsonObject>;
  /** Must end soon after `context.signal` aborts. */
  run(args: JsonObject, context: CallContext): ToolOutput | Promise<ToolOutput>;
}
