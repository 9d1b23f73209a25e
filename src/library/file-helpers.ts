// Typed shorthands for the file tools. Each throws when its call fails.
import { ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { type ToolResult, textOf } from '../core/result.js';
import type { CallOptions } from './call-options.js';

export type Call = (name: string, args?: JsonObject, options?: CallOptions) => Promise<ToolResult>;

type Entry = { name: string; type: 'file' | 'directory' };

export interface FileHelpers {
  /** Returns the whole text. Bytes that are not valid in `encoding`, by default UTF-8, become U+FFFD. */
  read(path: string, options?: { encoding?: string }): Promise<string>;
  write(path: string, content: string): Promise<void>;
  list(path: string): Promise<Entry[]>;
  createDirectory(path: string): Promise<void>;
  delete(path: string, options?: { recursive?: boolean }): Promise<void>;
}

export function fileHelpers(call: Call): FileHelpers {
  async function dataFrom<Data>(name: string, args: JsonObject): Promise<Data> {
    return (await successOf(call(name, args, { wantsData: true }))).structuredContent as Data;
  }
  async function run(name: string, args: JsonObject): Promise<void> {
    await successOf(call(name, args));
  }
  return {
    async read(path, options) {
      const file = await dataFrom<{ content: string; isWhole: boolean }>('read_text_file', { path, ...options });
      if (file.isWhole) return file.content;
      throw new ToolError(`${path} is too long to read whole. Call read_text_file with offset and limit.`);
    },
    list: async (path) => (await dataFrom<{ entries: Entry[] }>('list_directory', { path })).entries,
    write: (path, content) => run('write_file', { path, content }),
    createDirectory: (path) => run('create_directory', { path }),
    delete: (path, options) => run('delete_file', { path, ...options }),
  };
}

export async function textFrom(call: Promise<ToolResult>): Promise<string> {
  return textOf(await successOf(call));
}

async function successOf(call: Promise<ToolResult>): Promise<ToolResult> {
  const result = await call;
  if (result.isError) throw new ToolError(textOf(result));
  return result;
}
