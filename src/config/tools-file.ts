import * as z from 'zod';
import { refuseWrongOrder } from './parameter-order.js';
import { type Parameter, parameterSchema } from './tool-parameter.js';
import { MAX_TIMEOUT_MS } from './values.js';

export const commandToolSchema = z.strictObject({
  name: z.string().min(1),
  description: z.string().optional(),
  subcommand: z.string().optional().describe('Words that go before the parameters, split on spaces.'),
  parameters: z
    .array(parameterSchema)
    .superRefine(refuseRepeatedNames)
    .superRefine(refuseSecondStdin)
    .default([])
    .describe('Passed to the program in this order.'),
  effect: z.enum(['read', 'write', 'destructive']).optional().describe('Left out, the tool counts as destructive.'),
  suggestedEffect: z
    .enum(['read', 'write', 'destructive'])
    .optional()
    .describe('A guess by learn, which counts only once it is copied to effect.'),
  successCodes: z.array(z.int().min(0)).min(1).optional().describe('The exit codes that mean success; by default 0.'),
  timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS).optional().describe('After this long the program is ended.'),
  background: z.boolean().optional().describe('A call starts a job, and returns at once.'),
});

/** The tools of one program, in a tools file or inline in the config. */
export const commandToolsSchema = z
  .array(commandToolSchema.superRefine(refuseWrongOrder))
  .superRefine(refuseRepeatedNames);

export const toolsFileSchema = z.strictObject({
  $schema: z.string().optional(),
  terminalEnv: z
    .record(z.string().regex(/^\w+$/), z.string())
    .optional()
    .describe('The variables by which the program finds its toolchain, for when toolpier is started without them.'),
  tools: commandToolsSchema,
});

export type ToolsFile = z.output<typeof toolsFileSchema>;
export type CommandTool = z.output<typeof commandToolSchema>;

function refuseRepeatedNames(entries: { name: string }[], context: z.RefinementCtx): void {
  const seen = new Set<string>();
  for (const [index, { name }] of entries.entries()) {
    if (seen.has(name)) {
      context.addIssue({ code: 'custom', path: [index, 'name'], message: `"${name}" is used twice. Rename one.` });
    }
    seen.add(name);
  }
}

function refuseSecondStdin(parameters: Parameter[], context: z.RefinementCtx): void {
  const [first, second] = parameters.filter((parameter) => parameter.stdin);
  if (!first || !second) return;
  const message = `"${first.name}" already goes to standard input. Keep "stdin" on one parameter.`;
  context.addIssue({ code: 'custom', path: [parameters.indexOf(second), 'stdin'], message });
}
