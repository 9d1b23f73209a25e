import { createGateway } from '../app/app.js';
import { readSettings, settingsFrom } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { Progress } from '../core/call-context.js';
import { type Caller, LOCAL_CALLER } from '../core/caller.js';
import type { ToolDefinition } from '../core/endpoint.js';
import { ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { type ToolResult, textResult } from '../core/result.js';
import type { Tool } from '../core/tool.js';
import {
  type FileHelpers,
  fileHelpers,
  type SearchHelper,
  type ServerHelpers,
  searchHelper,
  serverHelpers,
} from './helpers.js';

export interface ToolpierOptions {
  /** A config file's path, or the config itself. Nothing else is read: with none, only `tools` are on. */
  config?: string | Config;
  tools?: readonly Tool[];
  readOnly?: boolean;
  /** The profile of calls from code, and of callers that show no credential. By default `default`. */
  profile?: string;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** A built-in tool that has its answer as a value returns that too, as `structuredContent`. */
  wantsData?: boolean;
  onProgress?(update: Progress): void;
}

export interface Toolpier {
  /** Every tool, once each upstream has started or failed to. */
  list(): Promise<ToolDefinition[]>;
  /** A failed call gives a result with `isError`. An unknown tool and an upstream's JSON-RPC error reject. */
  call(name: string, args?: JsonObject, options?: CallOptions): Promise<ToolResult>;
  files: FileHelpers;
  search: SearchHelper;
  /** The tools of one entry of `mcpServers`, under the server's own names for them. */
  server(name: string): ServerHelpers;
  /** Serves on this process's stdin and stdout until the client leaves, then closes. */
  serveStdio(): Promise<void>;
  /** Starts serving, and gives the base URL. MCP is at `/mcp`. */
  serveHttp(address?: { host?: string; port?: number }): Promise<{ url: string; consoleUrl: string | undefined }>;
  /** Stops serving, aborts running calls and ends every process that was started. */
  close(): Promise<void>;
}

const CALLER: Caller = { name: LOCAL_CALLER, via: 'library', workspace: { folder: process.cwd() } };

export async function createToolpier({
  config = {},
  tools,
  readOnly,
  profile,
}: ToolpierOptions = {}): Promise<Toolpier> {
  const settings = typeof config === 'string' ? readSettings(config) : settingsFrom(config, process.cwd());
  const gateway = await createGateway(settings, { tools, readOnly, profile });
  const servers: { close(): Promise<void> }[] = [];

  const call: Toolpier['call'] = (name, args = {}, { signal, onProgress } = {}) =>
    gateway.call({ name, arguments: args, caller: CALLER, signal, progress: onProgress }).catch((error: unknown) => {
      if (error instanceof ToolError) return textResult(error.message, true);
      throw error;
    });

  async function close(): Promise<void> {
    await Promise.all(servers.splice(0).map((server) => server.close()));
    await gateway.close();
  }

  return {
    call,
    close,
    files: fileHelpers(call),
    search: searchHelper(call),
    server: (name) => serverHelpers(gateway, name, CALLER, call),
    async list() {
      await gateway.registry.start();
      return gateway.list(CALLER);
    },
    async serveStdio() {
      void gateway.registry.start();
      const server = (await import('../server/stdio.js')).serveStdio(gateway);
      servers.push(server);
      await server.closed;
      await close();
    },
    async serveHttp({ host = settings.http.host, port = settings.http.port } = {}) {
      const server = await (await import('../server/http.js')).serveHttp(
        gateway,
        { ...settings.http, host, port },
        () => settings,
      );
      servers.push(server);
      void gateway.registry.start();
      return { url: server.url, consoleUrl: server.consoleUrl };
    },
  };
}
