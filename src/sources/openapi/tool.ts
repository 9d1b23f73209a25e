import { invalidArguments, unknownArguments } from '../../core/arguments.js';
import type { CallContext } from '../../core/call-context.js';
import type { JsonObject } from '../../core/json.js';
import { withJsonTextParsed } from '../../core/json-text-arguments.js';
import type { ToolOutput } from '../../core/result.js';
import type { Tool } from '../../core/tool.js';
import { uploadPathsOf } from './call.js';
import type { Operation } from './operation.js';
import { onlyReads } from './request/redirects.js';

export type RunOperation = (operation: Operation, args: JsonObject, context: CallContext) => Promise<ToolOutput>;

export function operationTool(operation: Operation, run: RunOperation, withheld: string | undefined): Tool {
  const { name, description, method, inputSchema } = operation;
  const paths = uploadPathsOf(operation);
  return {
    name,
    description,
    inputSchema,
    effect: onlyReads(method) ? 'read' : 'destructive',
    openWorld: true,
    leavesValuesUnchecked: true,
    withheld,
    ...(paths && { paths }),
    validate: (args) => checkedArguments(args, operation),
    run: (args, context) => run(operation, args, context),
  };
}

/** The values are left for the API to judge, since it knows better than its spec what it takes. */
function checkedArguments(args: JsonObject, { name, inputSchema }: Operation): JsonObject {
  const required = Array.isArray(inputSchema.required) ? inputSchema.required.map(String) : [];
  const given = Object.entries(args).filter(
    ([key, value]) => value !== null || (key === 'body' && required.includes(key)),
  );
  const parsed = withJsonTextParsed(Object.fromEntries(given), inputSchema);
  const missing = required.filter((key) => !Object.hasOwn(parsed, key));
  const issues = [...unknownArguments(parsed, inputSchema), ...missing.map((key) => ({ path: [key], message: '' }))];
  if (issues.length > 0) throw invalidArguments(name, inputSchema, parsed, issues);
  return parsed;
}
