// `resources/directory/read` is declared for all skills, so toolpier answers it for a server that does not.
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import type { Source } from '../../core/source.js';
import { hasUri, skillsOf } from './skills.js';

/** The direct children of a folder, among the files of a server's listed skills and its listed resources. */
export function listedChildren(source: Source, folder: string): JsonObject[] {
  const inSkills = skillsOf(source).flatMap((skill) => [skill, ...[skill.resources].flat().filter(hasUri)]);
  const files = [...inSkills.map(({ uri }) => ({ uri })), ...(source.relay?.inventory().resources ?? [])];
  const children = new Map<string, JsonObject>();
  for (const file of files) {
    if (!file.uri.startsWith(`${folder}/`)) continue;
    const [name = '', ...deeper] = file.uri.slice(folder.length + 1).split('/');
    const child = deeper.length > 0 ? { mimeType: 'inode/directory' } : file;
    if (name) children.set(name, { name, ...child, uri: `${folder}/${name}` });
  }
  if (children.size === 0) throw new RpcError(INVALID_PARAMS, 'That URI is not a folder of a listed skill.');
  return [...children.values()];
}
