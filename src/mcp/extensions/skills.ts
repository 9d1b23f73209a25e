// The skills extension. A skill is a folder of resources, and its entry has the URI and digest of each.
import { isJsonObject, type JsonObject } from '../../core/json.js';

export const SKILLS = 'io.modelcontextprotocol/skills';

export type SkillMethod = 'skills/get' | 'resources/directory/read';

export function isSkillMethod(method: string): method is SkillMethod {
  return method === 'skills/get' || method === 'resources/directory/read';
}

export function readsDirectories({ extensions }: JsonObject): boolean {
  const settings = isJsonObject(extensions) && extensions[SKILLS];
  return isJsonObject(settings) && settings.directoryRead === true;
}

export function servesSkills({ extensions }: JsonObject): boolean {
  return isJsonObject(extensions) && isJsonObject(extensions[SKILLS]);
}
