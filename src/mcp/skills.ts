// The skills extension. A skill is a folder of resources, and its entry has the URI and digest of each.
import { isJsonObject, type JsonObject } from '../core/json.js';

export const SKILLS_EXTENSION = 'io.modelcontextprotocol/skills';

export function servesSkills({ extensions }: JsonObject): boolean {
  return isJsonObject(extensions) && isJsonObject(extensions[SKILLS_EXTENSION]);
}
