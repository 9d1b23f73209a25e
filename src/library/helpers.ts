// Typed shorthands for `call`. Those that give plain values throw when the call fails.
import type { Caller } from '../core/caller.js';
import type { ToolDefinition } from '../core/endpoint.js';
import { ToolError, UsageError } from '../core/errors.js';
import { didYouMean } from '../core/nearest.js';
import type { Gateway } from '../gateway/gateway.js';
import { configuredName } from '../gateway/names.js';
import { type Call, textFrom } from './file-helpers.js';

/** Returns the text of `web_search`. */
export type SearchHelper = (query: string, options?: { num?: number; start?: number }) => Promise<string>;

export interface ServerHelpers {
  list(): Promise<ToolDefinition[]>;
  call: Call;
}

export function searchHelper(call: Call): SearchHelper {
  return (query, options) => textFrom(call('web_search', { query, ...options }));
}

export function serverHelpers(gateway: Gateway, name: string, caller: Caller, call: Call): ServerHelpers {
  const source = gateway.sources.findLast((candidate) => candidate.name === name);
  const names = gateway.sources.map((other) => other.name);
  if (!source) throw new UsageError(`No server "${name}" is configured.${didYouMean(name, names)}`);
  const entries = async () => {
    await gateway.startSources([source]);
    await source.byCaller?.open(caller.name, 'tools');
    return gateway.view.reachable(caller).filter((entry) => (entry.source.origin ?? entry.source) === source);
  };
  return {
    async list() {
      const found = await entries();
      const problem = (source.byCaller?.status(caller.name) ?? source.status?.())?.problem;
      if (problem && found.length === 0) throw new ToolError(`"${name}" is down: ${problem}`, 'unavailable');
      return found.map(({ definition, tool }) => ({ ...definition, name: tool.name }));
    },
    async call(tool, args, options) {
      const entry = (await entries()).find((candidate) => candidate.tool.name === tool);
      return call(entry?.name ?? configuredName(tool, source.prefix), args, options);
    },
  };
}
