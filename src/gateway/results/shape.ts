import { stringifyExact } from '../../core/exact-json.js';
import { isJsonObject } from '../../core/json.js';
import { type TextOutput, type ToolResult, textResult } from '../../core/result.js';

/** Makes whatever a tool returned into text or an MCP result. A library's tool in plain JavaScript may return anything. */
export function shapeOutput(output: unknown): TextOutput | ToolResult {
  if (typeof output === 'string') return { parts: [output] };
  if (output === undefined) return textResult('The tool ran, and returned nothing.');
  if (!isJsonObject(output)) return textResult(typeof output === 'object' ? stringifyExact(output) : String(output));
  if (Array.isArray(output.content) || output.resultType === 'input_required') return output as ToolResult;
  if (Array.isArray(output.parts) && output.parts.every(isTextPart)) return output as unknown as TextOutput;
  const isResult = output.structuredContent !== undefined || output.isError === true;
  const value = output.structuredContent ?? output;
  return { ...(isResult ? output : { structuredContent: output }), ...textResult(stringifyExact(value)) };
}

function isTextPart(part: unknown): boolean {
  return typeof part === 'string' || (isJsonObject(part) && typeof part.read === 'function');
}
