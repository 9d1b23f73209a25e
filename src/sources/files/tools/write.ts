import * as z from 'zod';
import { appendText, writeContent } from '../disk/write.js';
import { definePathTool, path } from './path-tool.js';

export const storableText = z
  .string()
  .refine((text) => !/\p{Surrogate}/u.test(text), 'holds half of a surrogate pair, which no text file can store.');

const contentInput = z.object({
  path: path.refine((path) => !path.endsWith('/'), 'ends with "/". Name a file, or use create_directory.'),
  content: storableText,
});

export const writeFile = definePathTool({
  name: 'write_file',
  description: 'Create a text file or replace all its content. Makes missing folders.',
  effect: 'destructive',
  idempotent: true,
  access: 'write',
  input: contentInput,
  async run(real, { path, content }, { signal }) {
    await writeContent(real, Buffer.from(content), signal);
    return `Successfully wrote to ${path}`;
  },
});

export const appendFile = definePathTool({
  name: 'append_file',
  description: 'Add text to the end of a file, creating it if needed. Adds no newline.',
  effect: 'write',
  access: 'write',
  input: contentInput,
  async run(real, { path, content }, { signal }) {
    await appendText(real, content, signal);
    return `Successfully appended to ${path}`;
  },
});
