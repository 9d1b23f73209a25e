import type { ToolDefinition } from '../core/endpoint.js';
import { isJsonObject } from '../core/json.js';
import type { Tool } from '../core/tool.js';
import { repairInputSchema, repairOutputSchema } from './schema-repair.js';

/** What a client is told of a tool. */
export function definitionOf(tool: Tool, name: string): ToolDefinition {
  if (!tool.relayed)
    return { name, description: tool.description, inputSchema: tool.inputSchema, annotations: hintsOf(tool) };
  if (tool.keepsSchemas) return { ...tool.relayed, name, inputSchema: tool.inputSchema };
  const { outputSchema, ...definition } = tool.relayed;
  // toolpier runs the task for a client that cannot, which would otherwise refuse to call the tool.
  if (isJsonObject(definition.execution) && definition.execution.taskSupport === 'required')
    definition.execution = { ...definition.execution, taskSupport: 'optional' };
  return {
    ...definition,
    name,
    inputSchema: repairInputSchema(tool.inputSchema),
    ...(isJsonObject(outputSchema) && { outputSchema: repairOutputSchema(outputSchema) }),
  };
}

function hintsOf({ effect, idempotent, openWorld }: Tool): Record<string, boolean> {
  return {
    readOnlyHint: effect === 'read',
    destructiveHint: effect === 'destructive',
    idempotentHint: idempotent ?? effect === 'read',
    // Left out, this hint means true, which is the safe reading for a program that we do not know.
    ...(openWorld !== undefined && { openWorldHint: openWorld }),
  };
}
