import type { CallContext } from '../../core/call-context.js';
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { readsDirectories, type SkillMethod, servesSkills } from '../../mcp/extensions/skills.js';
import type { ResourceAccess } from './access.js';
import type { Located } from './resource-map.js';
import { listedChildren } from './skill-folders.js';

/** Answers a request for one skill or folder. A server is sent no method that it did not declare, which it may not survive. */
export async function requestSkill(
  method: SkillMethod,
  params: JsonObject,
  found: Located,
  context: CallContext,
  access: ResourceAccess,
): Promise<JsonObject> {
  const { source, ownUri } = found;
  const { relay } = source;
  if (!relay || !servesSkills(relay.inventory().capabilities))
    throw new RpcError(INVALID_PARAMS, 'No skill has that URI. skills/list names the skills.');
  if (method === 'skills/get')
    return access.withShownSkill(await relay.request(method, params, context), found, context.caller);
  const result = readsDirectories(relay.inventory().capabilities)
    ? await relay.request(method, params, context)
    : { resources: listedChildren(source, ownUri) };
  return access.withShownChildren(result, found, context.caller);
}
