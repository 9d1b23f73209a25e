import type { LongText, TextOutput, ToolResult } from '../../core/result.js';
import { isTextOutput } from '../results/cut.js';

/** Far more than the log keeps of an end, so that a secret which is halved here is in the part that it drops. */
const READ_END_CHARS = 32_768;

/** The text of an output that is an error. Call it before the output is cut for the model, which loses its end. */
export function errorTextOf(output: TextOutput | ToolResult): string | undefined {
  if (!output.isError) return undefined;
  if (isTextOutput(output)) return output.parts.map(endsOf).join('');
  const blocks = Array.isArray(output.content) ? output.content : [];
  return blocks.flatMap((block) => (typeof block?.text === 'string' ? block.text : [])).join('\n');
}

function endsOf(part: string | LongText): string {
  if (typeof part === 'string') return part;
  const restAt = Math.max(READ_END_CHARS, part.length - READ_END_CHARS);
  return part.read(0, READ_END_CHARS) + part.read(restAt, READ_END_CHARS);
}
