import { App } from '../app/app.js';
import { InstanceDiagnostics } from '../app/diagnostics.js';
import { readSettings, settingsFrom } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { ToolDefinition } from '../core/endpoint.js';
import { ToolError } from '../core/errors.js';
import type { JsonObject } from '../core/json.js';
import { rounded } from '../core/numbers.js';
import { type ToolResult, textResult } from '../core/result.js';
import type { Tool } from '../core/tool.js';
import type { CallOptions } from './call-options.js';
import { type FileHelpers, fileHelpers } from './file-helpers.js';
import { type SearchHelper, type ServerHelpers, searchHelper, serverHelpers } from './helpers.js';

export interface ToolpierOptions {
  /** A config file's path, or the config itself. Nothing else is read: with none, only `tools` are on. */
  config?: string | Config;
  tools?: readonly Tool[];
  readOnly?: boolean;
  /** The profile of calls from code, and of callers that show no credential. By default `default`. */
  profile?: string;
}

export interface Toolpier {
  /** Every tool, once each upstream has started or failed to. */
  list(): Promise<ToolDefinition[]>;
  /** A failed call returns a result with `isError`. An unknown tool and an upstream's JSON-RPC error reject. */
  call(name: string, args?: JsonObject, options?: CallOptions): Promise<ToolResult>;
  files: FileHelpers;
  search: SearchHelper;
  /** The tools of one entry of `mcpServers`, under the server's own names for them. */
  server(name: string): ServerHelpers;
  /** Serves on this process's stdin and stdout until the client leaves, then closes. */
  serveStdio(): Promise<void>;
  /** Starts serving, and returns the base URL. MCP is at `/mcp`. */
  serveHttp(address?: { host?: string; port?: number }): Promise<{ url: string; consoleUrl: string | undefined }>;
  /** Stops serving, aborts running calls and ends every process that was started. */
  close(): Promise<void>;
}

export async function createToolpier({
  config = {},
  tools,
  readOnly,
  profile,
}: ToolpierOptions = {}): Promise<Toolpier> {
  const diagnostics = new InstanceDiagnostics();
  const settings = diagnostics.read((reporting) =>
    typeof config === 'string' ? readSettings(config, reporting) : settingsFrom(config, process.cwd(), reporting),
  );
  const app = await App.start(settings, diagnostics, { tools, readOnly, profile });
  const { gateway } = app;
  const caller = app.callerVia('library');
  const servers: { close(): Promise<void> }[] = [];

  const call: Toolpier['call'] = (name, args = {}, { signal, onProgress, wantsData } = {}) =>
    gateway
      .callTool(
        caller,
        { name, arguments: args },
        { signal, progress: onProgress && ((update) => onProgress(rounded(update))), addsData: wantsData },
      )
      .catch((error: unknown) => {
        if (error instanceof ToolError) return textResult(error.message, true);
        throw error;
      });

  async function close(): Promise<void> {
    await Promise.all(servers.splice(0).map((server) => server.close()));
    await app.close();
  }

  return {
    call,
    close,
    files: fileHelpers(call),
    search: searchHelper(call),
    server: (name) => serverHelpers(gateway, name, caller, call),
    async list() {
      await gateway.startSourcesFor(caller);
      return gateway.listTools(caller);
    },
    async serveStdio() {
      gateway.expectSoleClient();
      await app.awaitWorkspace();
      void gateway.startSources();
      const server = (await import('../server/stdio.js')).serveStdio(app);
      servers.push(server);
      await server.closed;
      await close();
    },
    async serveHttp({ host = settings.http.host, port = settings.http.port } = {}) {
      const server = await (await import('../server/http.js')).serveHttp(app, { ...settings.http, host, port });
      servers.push(server);
      void gateway.startSources();
      return { url: server.url, consoleUrl: server.consoleUrl };
    },
  };
}
