// The file tools under the names, and with the texts, that the REST interface's scripts expect.
import type { JsonObject } from '../../../core/json.js';
import type { Tool } from '../../../core/tool.js';
import { makeFolder, printable, sizedEntriesOf } from '../disk/folder.js';
import { remove } from '../disk/remove.js';
import { writeContent } from '../disk/write.js';
import { createDirectory, deleteFile, listDirectory } from './folders.js';
import { listable, onConfinedPath, type PathTask } from './path-tool.js';
import { readTextFile } from './read.js';
import { writeFile } from './write.js';

export const restTools: readonly Tool[] = [
  { ...readTextFile, name: 'filesystem:read_file', listed: 'rest', aliasOf: readTextFile.name },
  restAlias(writeFile, async (real, { path, content }, { signal }) => {
    const bytes = Buffer.from(String(content));
    await writeContent(real, bytes, signal);
    return `Successfully wrote ${bytes.length} bytes to ${path}`;
  }),
  restAlias(listDirectory, async (real, { path }, call) => {
    const { entries, notes } = await listable(await sizedEntriesOf(real, call.signal), real, call);
    const lines = entries.map(
      ({ name, isFolder, size }) => `  ${printable(name)} [${isFolder ? 'directory' : 'file'}] ${size} bytes\n`,
    );
    return `Contents of ${path}:\n${[...lines, ...notes].join('')}`;
  }),
  restAlias(createDirectory, async (real, { path }, { signal }) => {
    await makeFolder(real, signal);
    return `Successfully created directory: ${path}`;
  }),
  restAlias(deleteFile, async (real, { path, recursive }, { signal }) => {
    return `Successfully deleted ${await remove(real, recursive === true, signal)}: ${path}`;
  }),
];

/** The alias keeps the tool's schema and path rules. `task` does the same work, and returns the REST text. */
function restAlias(tool: Tool, task: PathTask<JsonObject>): Tool {
  return { ...tool, name: `filesystem:${tool.name}`, listed: 'rest', aliasOf: tool.name, run: onConfinedPath(task) };
}
