import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Revision } from '../revisions/revision.js';

/** Throws unless the client declared that it can answer this input request. */
export function assertDeclared(capabilities: JsonObject, method: string, params: JsonObject, revision: Revision): void {
  const [capability = method] = method.split('/');
  const feature = featureOf(capability, params);
  const declared = capabilities[capability];
  if (isJsonObject(declared) && hasFeature(declared, feature)) return;

  const missing = isJsonObject(declared) ? `${capability}.${feature}` : capability;
  const message = `This call needs a client that supports "${missing}", and this one did not declare it.`;
  throw revision.missingCapability(message, { capability, feature });
}

function featureOf(capability: string, params: JsonObject): string | undefined {
  if (capability === 'elicitation') return params.mode === 'url' ? 'url' : 'form';
  return capability === 'sampling' && (params.tools || params.toolChoice) ? 'tools' : undefined;
}

function hasFeature(declared: JsonObject, feature: string | undefined): boolean {
  // A client that names no mode of elicitation predates them, and has forms.
  return feature === undefined || Boolean(declared[feature]) || (feature === 'form' && !declared.url);
}
