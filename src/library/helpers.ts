// Typed shorthands for `call`. Those that give plain values throw when the call fails.
import type { Caller } from '../core/caller.js';
import type { ToolDefinition } from '../core/endpoint.js';
import { ToolError, UsageError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { didYouMean } from '../core/nearest.js';
import { type ToolResult, textOf } from '../core/result.js';
import type { Gateway } from '../gateway/gateway.js';
import { configuredName } from '../gateway/names.js';
import type { CallOptions } from './toolpier.js';

type Call = (name: string, args?: JsonObject, options?: CallOptions) => Promise<ToolResult>;

export interface FileHelpers {
  read(path: string): Promise<string>;
  write(path: string, content: string): Promise<void>;
  list(path: string): Promise<{ name: string; type: 'file' | 'directory' }[]>;
  createDirectory(path: string): Promise<void>;
  delete(path: string, options?: { recursive?: boolean }): Promise<void>;
}

/** Gives the text of `web_search`. */
export type SearchHelper = (query: string, options?: { num?: number; start?: number }) => Promise<string>;

export interface ServerHelpers {
  list(): Promise<ToolDefinition[]>;
  call: Call;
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

export function searchHelper(call: Call): SearchHelper {
  return (query, options) => textFrom(call('web_search', { query, ...options }));
}

export function serverHelpers(gateway: Gateway, name: string, caller: Caller, call: Call): ServerHelpers {
  const source = gateway.sources.findLast((candidate) => candidate.name === name);
  if (!source)
    throw new UsageError(
      `No server "${name}" is configured.${didYouMean(
        name,
        gateway.sources.map((other) => other.name),
      )}`,
    );
  const entries = async () => {
    await gateway.registry.start([source]);
    return gateway.directory.reachable(caller).filter((entry) => entry.source === source);
  };
  return {
    async list() {
      const found = await entries();
      const problem = source.status?.().problem;
      if (problem && found.length === 0) throw new ToolError(`"${name}" is down: ${problem}`, 'unavailable');
      return found.map(({ listing, tool }) => ({ ...listing, name: tool.name }));
    },
    async call(tool, args, options) {
      const entry = (await entries()).find((candidate) => candidate.tool.name === tool);
      return call(entry?.name ?? configuredName(tool, source.prefix), args, options);
    },
  };
}

async function textFrom(call: Promise<ToolResult>): Promise<string> {
  const result = await call;
  if (result.isError) throw new ToolError(textOf(result));
  return textOf(result);
}
