import { signatureOf } from '../../core/arguments.js';
import { ToolError } from '../../core/errors.js';
import { FieldFilter } from '../../core/fields.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Overrides } from '../../core/override.js';
import type { Source } from '../../core/source.js';
import type { Override, Tool } from '../../core/tool.js';
import { shapeOutput } from '../results/shape.js';
import { fixingArguments, flatSchemaOf, withoutArguments } from './fixed-arguments.js';

export type OverridesBySource = ReadonlyMap<Source, Overrides>;

/** The tool as the config has changed it. Its `name` stays the source's own, which pages and approvals go by. */
export function overriddenTool(tool: Tool, override: Override): Tool {
  const { name = tool.name, description = tool.description, effect = tool.effect, arguments: fixed, fields } = override;
  const listedSchema = fixed && flatSchemaOf(tool);
  const wholeSchema = listedSchema && (tool.fullSchema?.() ?? listedSchema);
  const inputSchema = listedSchema ? withoutArguments(listedSchema, Object.keys(fixed)) : tool.inputSchema;
  const withFixed = wholeSchema && fixingArguments(fixed, wholeSchema);
  const filter = fields && new FieldFilter(fields);

  /** The source's own refusal names the tool and its arguments as the caller does not know them. */
  function reworded(error: unknown): unknown {
    if (!(error instanceof ToolError) || error.kind !== 'invalid') return error;
    const message = error.message
      .replace(`for ${tool.name}:`, () => `for ${name}:`)
      .replace(signatureOf(tool.inputSchema), () => signatureOf(inputSchema));
    return new ToolError(message, 'invalid');
  }

  return {
    ...tool,
    description,
    effect,
    inputSchema,
    override: { ...override, wholeSchema },
    ...(tool.relayed && { relayed: overriddenDefinition(tool.relayed, override) }),
    async validate(args) {
      try {
        return await tool.validate(withFixed ? withFixed(args) : args);
      } catch (error) {
        throw reworded(error);
      }
    },
    // Here, and not at the pipeline's end, so that a script and a task get the same result as a client.
    async run(args, context) {
      const output = await tool.run(args, context);
      return filter ? filter.trimOutput(shapeOutput(output)) : output;
    },
  };
}

function overriddenDefinition(relayed: JsonObject, { description, effect, fields }: Override): JsonObject {
  const { outputSchema: _, ...withoutOutputSchema } = relayed;
  const hints = { readOnlyHint: effect === 'read', destructiveHint: effect === 'destructive' };
  return {
    ...(fields ? withoutOutputSchema : relayed),
    ...(description !== undefined && { description }),
    ...(effect && { annotations: { ...(isJsonObject(relayed.annotations) && relayed.annotations), ...hints } }),
  };
}
