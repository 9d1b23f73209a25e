import type { Parameter } from '../../config/tool-parameter.js';
import { ToolError } from '../../core/errors.js';
import type { Tool } from '../../core/tool.js';

const HARM = { runs: 'run another program', writes: 'write or change files' };

/** Says why a tool that only reads lacks the `barred` parameters of its tools file. */
export function withRisksRefused(tool: Tool, barred: readonly Parameter[]): Tool {
  if (barred.length === 0) return tool;
  return {
    ...tool,
    async validate(args) {
      const { name, risk } = barred.find((one) => (args[one.name] ?? null) !== null) ?? {};
      if (!risk) return tool.validate(args);
      throw new ToolError(`This tool only reads, and "${name}" can ${HARM[risk]}. Call again without it.`, 'invalid');
    },
  };
}
