// Typed shorthands for the file tools. Each throws when its call fails.
import { ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { type ToolResult, textOf } from '../core/result.js';
import type { CallOptions } from './toolpier.js';

export type Call = (name: string, args?: JsonObject, options?: CallOptions) => Promise<ToolResult>;

export interface FileHelpers {
  read(path: string): Promise<string>;
  write(path: string, content: string): Promise<void>;
  list(path: string): Promise<{ name: string; type: 'file' | 'directory' }[]>;
  createDirectory(path: string): Promise<void>;
  delete(path: string, options?: { recursive?: boolean }): Promise<void>;
}

export function fileHelpers(call: Call): FileHelpers {
  return {
    read: (path) => textFrom(call('read_text_file', { path })),
    write: async (path, content) => void (await textFrom(call('write_file', { path, content }))),
    createDirectory: async (path) => void (await textFrom(call('create_directory', { path }))),
    delete: async (path, options) => void (await textFrom(call('delete_file', { path, ...options }))),
    async list(path) {
      const lines = (await textFrom(call('list_directory', { path }))).matchAll(/^\[(DIR|FILE)\] (.*)$/gm);
      return [...lines].map(([, kind, name = '']) => ({ name, type: kind === 'DIR' ? 'directory' : 'file' }));
    },
  };
}

export async function textFrom(call: Promise<ToolResult>): Promise<string> {
  const result = await call;
  if (result.isError) throw new ToolError(textOf(result));
  return textOf(result);
}
