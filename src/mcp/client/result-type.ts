import type { JsonObject } from '../../core/json.js';
import { unavailable } from './connection.js';

/** The kinds of result besides `complete`, and the methods that may have them. */
const METHODS_BY_TYPE = new Map<unknown, readonly string[]>([
  ['input_required', ['tools/call', 'prompts/get', 'resources/read']],
  ['task', ['tools/call']],
]);

/** A result of an unknown kind must not pass for a finished one. With no `resultType` it is complete. */
export function resultTypeProblem(method: string, { resultType }: JsonObject): Error | undefined {
  if (resultType == null || resultType === 'complete' || METHODS_BY_TYPE.get(resultType)?.includes(method)) return;
  const shown = JSON.stringify(resultType).slice(0, 60);
  return unavailable(`Its reply has the resultType ${shown}, which ${method} does not have. The call may have run.`);
}
