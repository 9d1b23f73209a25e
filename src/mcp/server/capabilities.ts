// A client is asked only what it declared that it can answer.

import { RpcError, ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Era } from '../wire/messages.js';
import { MISSING_CLIENT_CAPABILITY } from '../wire/protocol.js';

/** Throws unless the client can answer this question. Only 2026-07-28 has an error code for that. */
export function assertDeclared(capabilities: JsonObject, method: string, params: JsonObject, era: Era): void {
  const [family = method] = method.split('/');
  const feature = featureOf(family, params);
  const declared = capabilities[family];
  if (isJsonObject(declared) && hasFeature(declared, feature)) return;

  const missing = isJsonObject(declared) ? `${family}.${feature}` : family;
  const problem = `This call needs a client that supports "${missing}", and this one did not declare it.`;
  if (era === 'older') throw new ToolError(problem);
  const requiredCapabilities = { [family]: feature ? { [feature]: {} } : {} };
  throw new RpcError(MISSING_CLIENT_CAPABILITY, problem, { requiredCapabilities });
}

function featureOf(family: string, params: JsonObject): string | undefined {
  if (family === 'elicitation') return params.mode === 'url' ? 'url' : 'form';
  return family === 'sampling' && (params.tools || params.toolChoice) ? 'tools' : undefined;
}

function hasFeature(declared: JsonObject, feature: string | undefined): boolean {
  // A client that names no mode of elicitation predates them, and has forms.
  return feature === undefined || Boolean(declared[feature]) || (feature === 'form' && !declared.url);
}
