import { entriesOf } from '../../config/values.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { GivenEntry } from '../given-entry.js';
import { inCodexFolder } from '../places.js';
import type { Dialect } from './dialect.js';

const DEFAULT_TIMEOUT_MS = 300_000;

export const codex: Dialect = {
  syntax: () => 'none',
  mergesEntries: true,
  knownProjects: (file) => entriesOf(file.value.projects).map(([folder]) => folder),

  particulars(entry) {
    entry.ignore('required', 'supports_parallel_tool_calls', 'startup_readiness');
    // The approvals are carried over with the client's other rules.
    entry.ignore('tools', 'default_tools_approval_mode');
    entry.ignoreValue('environment_id', 'local');
    const inherited = entry.takeIf('env_vars', areLocalVariables) ?? [];
    const startupMs = entry.takeDuration('startup_timeout_ms');
    return {
      type: 'http',
      timeoutMs: entry.takeDuration('tool_timeout_sec', 1000),
      startupTimeoutMs: entry.takeDuration('startup_timeout_sec', 1000) ?? startupMs,
      inheritEnv: inherited.map((variable) => String(isJsonObject(variable) ? variable.name : variable)),
      headers: headersFromVariables(entry),
      oauth: { scopes: entry.take('scopes') },
    };
  },

  // Codex hands on only a few variables, all of which toolpier hands on too.
  defaults: () => ({ timeoutMs: DEFAULT_TIMEOUT_MS }),

  switches({ project, read }) {
    if (project === undefined) return {};
    const trust = read(inCodexFolder('config.toml')).at(['projects', project, 'trust_level']);
    return trust === 'untrusted' ? { offBecause: 'Codex does not trust the project' } : { isUnvetted: !trust };
  },
};

const areLocalVariables = (list: unknown): list is unknown[] =>
  Array.isArray(list) && list.every((variable) => !isJsonObject(variable) || (variable.source ?? 'local') === 'local');

function headersFromVariables(entry: GivenEntry): JsonObject {
  const headers = entriesOf(entry.takeIf('env_http_headers', isJsonObject)).map(([key, name]) => [key, `\${${name}}`]);
  const tokenVariable = entry.take('bearer_token_env_var');
  return { ...Object.fromEntries(headers), ...(!!tokenVariable && { Authorization: `Bearer \${${tokenVariable}}` }) };
}
