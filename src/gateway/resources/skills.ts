// Only a skill's URIs change on the way. Hosts check its frontmatter and digests against the files.
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Source } from '../../core/source.js';
import { servesSkills } from '../../mcp/extensions/skills.js';
import { publicUri } from './uris.js';

export function listSkills(
  sources: readonly Source[],
  isShown: (source: Source, uri: string) => boolean,
): JsonObject[] {
  const listed = new Map<string, JsonObject>();
  for (const source of sources) {
    for (const skill of skillsOf(source)) {
      const uri = publicUri(source, skill.uri);
      if (listed.has(uri) || !isShown(source, uri)) continue;
      const shown = withoutHiddenFiles(skill, (file) => !isShown(source, publicUri(source, file)));
      listed.set(
        uri,
        withSkillUris(shown, (ownUri) => publicUri(source, ownUri)),
      );
    }
  }
  return [...listed.values()];
}

/** Whether the URI is that of a listed skill, or lies in its folder. */
export function isInSkill(source: Source, uri: string): boolean {
  return skillsOf(source).some(
    (skill) => skill.uri.endsWith('/SKILL.md') && `${uri}/`.startsWith(skill.uri.slice(0, -'SKILL.md'.length)),
  );
}

/** A host reads no file that the entry lacks. */
export function withoutHiddenFiles(skill: JsonObject, isHidden: (ownUri: string) => boolean): JsonObject {
  if (!Array.isArray(skill.resources)) return skill;
  return { ...skill, resources: skill.resources.filter((file) => !(hasUri(file) && isHidden(file.uri))) };
}

export function withSkillUris(skill: JsonObject, rewrite: (ownUri: string) => string): JsonObject {
  const withUri = <Holder>(holder: Holder): Holder =>
    hasUri(holder) ? { ...holder, uri: rewrite(holder.uri) } : holder;
  return { ...withUri(skill), ...(Array.isArray(skill.resources) && { resources: skill.resources.map(withUri) }) };
}

export function skillsOf({ relay }: Source): readonly (JsonObject & { uri: string })[] {
  const inventory = relay?.inventory();
  return (inventory && servesSkills(inventory.capabilities) && inventory.skills) || [];
}

export function hasUri(holder: unknown): holder is JsonObject & { uri: string } {
  return isJsonObject(holder) && typeof holder.uri === 'string';
}
