// A tool that refuses a call often quotes its arguments, and a caller can make it refuse.
import { RpcError } from '../../core/errors.js';
import { isJsonObject } from '../../core/json.js';
import type { LongText, ToolOutput } from '../../core/result.js';
import type { Redactor } from '../../system/redactor.js';

/** For a tool with fixed arguments. The message of a thrown error is left to the recorder, which hides all secrets. */
export async function hidingSecretsOfFailure(running: Promise<ToolOutput>, redactor: Redactor): Promise<ToolOutput> {
  function hidden<Value>(value: Value): Value {
    if (typeof value === 'string') return redactor.redact(value) as Value;
    if (Array.isArray(value)) return value.map(hidden) as Value;
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, hidden(inner)])) as Value;
  }

  function hiddenPart(part: string | LongText): string | LongText {
    const text = typeof part === 'string' ? part : part.read(0, part.length);
    const shown = hidden(text);
    if (shown === text) return part;
    if (typeof part !== 'string') part.dispose();
    return shown;
  }

  const output = await running.catch((error: unknown) => {
    const hasData = error instanceof RpcError && error.data !== undefined;
    throw hasData ? new RpcError(error.code, error.message, hidden(error.data)) : error;
  });
  if (typeof output === 'string' || !output.isError) return output;
  return 'content' in output ? hidden(output) : { ...output, parts: output.parts.map(hiddenPart) };
}
