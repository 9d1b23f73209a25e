import * as z from 'zod';
import { defineTool } from '../../../core/define-tool.js';
import { entriesOf, makeFolder, printable } from '../disk/folder.js';
import { remove } from '../disk/remove.js';
import { listingData, rootsData, typeOf } from './data.js';
import { definePathTool, listable, path, pathInput } from './path-tool.js';

export const createDirectory = definePathTool({
  name: 'create_directory',
  description: 'Create a folder and its missing parents.',
  effect: 'write',
  idempotent: true,
  access: 'write',
  input: pathInput,
  async run(real, { path }, { signal }) {
    await makeFolder(real, signal);
    return `Successfully created directory ${path}`;
  },
});

export const listDirectory = definePathTool({
  name: 'list_directory',
  description: 'List the files and folders in a folder.',
  effect: 'read',
  access: 'read',
  input: pathInput,
  dataSchema: listingData.schema,
  async run(real, _, call) {
    const { entries, notes } = await listable(await entriesOf(real), real, call);
    const data = { entries: entries.map((entry) => ({ name: entry.name, type: typeOf(entry.isDirectory()) })) };
    if (call.wantsData) return listingData.output(data, ...notes);
    const lines = entries.map((entry) => `${entry.isDirectory() ? '[DIR]' : '[FILE]'} ${printable(entry.name)}`);
    return { parts: [[...lines, ...notes].join('\n')], data };
  },
});

export const deleteFile = definePathTool({
  name: 'delete_file',
  description: 'Delete a file, a link or a folder for good. A folder that is not empty needs recursive.',
  effect: 'destructive',
  idempotent: true,
  access: 'replace',
  input: z.object({ path, recursive: z.boolean().default(false) }),
  async run(real, { path, recursive }, { signal }) {
    return `Successfully deleted ${await remove(real, recursive, signal)} ${path}`;
  },
});

export const listAllowedDirectories = defineTool({
  name: 'list_allowed_directories',
  description: 'List the folders that tools may use. Relative paths start at the first.',
  effect: 'read',
  dataSchema: rootsData.schema,
  async run(_, context) {
    const { folders } = await context.roots();
    if (context.wantsData)
      return rootsData.output({ directories: folders.map(({ path, readOnly }) => ({ path, isReadOnly: readOnly })) });
    const readOnly = folders.filter((root) => root.readOnly).map((root) => root.path);
    const lines = ['Allowed directories:', ...folders.map((root) => root.path)];
    return (readOnly.length > 0 ? [...lines, '', 'Of these, read-only:', ...readOnly] : lines).join('\n');
  },
});
