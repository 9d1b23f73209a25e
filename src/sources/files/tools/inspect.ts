import { constants } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { type OpenFile, readWhole, withFileAt } from '../../../system/disk/open-file.js';
import { atEntry } from '../../../system/disk/pin.js';
import { mediaTypeOfFile } from '../../../system/media-types.js';
import { printable, type SizedEntry, sizedEntriesOf } from '../disk/folder.js';
import { infoData, sizedListingData, typeOf } from './data.js';
import { definePathTool, listable, path, pathInput } from './path-tool.js';

const MAX_MEDIA_BYTES = 32 << 20;
const SIZE_UNITS = ['B', 'KB', 'MB', 'GB', 'TB'];

export const readMediaFile = definePathTool({
  name: 'read_media_file',
  hasLargeReply: true,
  description: 'Read an image, a sound or any other binary file.',
  effect: 'read',
  access: 'read',
  input: pathInput,
  async run(real, { path }) {
    const read = (file: OpenFile) => readWhole(file, MAX_MEDIA_BYTES, 'Make a smaller copy.');
    const bytes = await withFileAt(real, constants.O_RDONLY, read);
    const data = bytes.toString('base64');
    const mimeType = mediaTypeOfFile(path);
    const [type = ''] = mimeType.split('/');
    if (type === 'image' || type === 'audio') return { content: [{ type, data, mimeType }] };
    return { content: [{ type: 'resource', resource: { uri: pathToFileURL(real).href, mimeType, blob: data } }] };
  },
});

export const getFileInfo = definePathTool({
  name: 'get_file_info',
  description: 'Show the size, times, kind and permissions of a file or folder.',
  effect: 'read',
  access: 'read',
  input: pathInput,
  dataSchema: infoData.schema,
  async run(real, _, { wantsData }) {
    const stats = await atEntry(real, (entry) => lstat(entry));
    const facts = {
      size: stats.size,
      created: stats.birthtime,
      modified: stats.mtime,
      accessed: stats.atime,
      isDirectory: stats.isDirectory(),
      isFile: stats.isFile(),
      permissions: (stats.mode & 0o777).toString(8).padStart(3, '0'),
      hardLinks: stats.nlink,
    };
    if (wantsData) {
      const { created, modified, accessed } = facts;
      return infoData.output({
        ...facts,
        created: created.toJSON(),
        modified: modified.toJSON(),
        accessed: accessed.toJSON(),
      });
    }
    return Object.entries(facts)
      .map(([name, value]) => `${name}: ${value}`)
      .join('\n');
  },
});

export const listDirectoryWithSizes = definePathTool({
  name: 'list_directory_with_sizes',
  description: 'List a folder with the size of each file.',
  effect: 'read',
  access: 'read',
  input: z.object({ path, sortBy: z.enum(['name', 'size']).default('name') }),
  dataSchema: sizedListingData.schema,
  async run(real, { sortBy }, call) {
    const { compare } = new Intl.Collator();
    const { entries, notes } = await listable(await sizedEntriesOf(real, call.signal), real, call);
    entries.sort((a, b) => (sortBy === 'size' ? b.size - a.size : compare(a.name, b.name)));
    if (call.wantsData) {
      const sized = entries.map(({ name, isFolder, size }) => ({
        name,
        type: typeOf(isFolder),
        size: isFolder ? 0 : size,
      }));
      if (sortBy === 'size') sized.sort((a, b) => b.size - a.size);
      return sizedListingData.output({ entries: sized }, ...notes);
    }
    const files = entries.filter(({ isFolder }) => !isFolder);
    const rowOf = ({ name, isFolder, size }: SizedEntry): string =>
      `${isFolder ? '[DIR]' : '[FILE]'} ${printable(name).padEnd(30)} ${isFolder ? '' : sizeText(size).padStart(10)}`;
    return [
      ...entries.map(rowOf),
      '',
      `Total: ${files.length} files, ${entries.length - files.length} directories`,
      `Combined size: ${sizeText(files.reduce((sum, { size }) => sum + size, 0))}`,
      ...notes,
    ].join('\n');
  },
});

function sizeText(bytes: number): string {
  const power = SIZE_UNITS.findLastIndex((_, at) => bytes >= 1024 ** at);
  return power <= 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(2)} ${SIZE_UNITS[power]}`;
}
