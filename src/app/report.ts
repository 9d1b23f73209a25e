import { isDeepStrictEqual } from 'node:util';
import { type Settings, serversAndApis } from '../config/settings.js';
import type { Caller } from '../core/caller.js';
import { messageOf } from '../core/errors.js';
import type { Source, SourceStatus } from '../core/source.js';
import { listWithRest } from '../core/wording.js';
import { variablesOf } from '../credentials/caller-variables.js';
import type { Catalog, CatalogEntry } from '../gateway/catalog.js';
import { tokensOf } from '../gateway/list-cost.js';
import type { App } from './app.js';
import { type ContextReport, contextReport } from './context-report.js';
import { idleOverrides } from './idle-overrides.js';
import { idleRules } from './idle-rules.js';

const NAMES_SHOWN = 5;

interface Findings {
  /** The errors, each with its cause and its fix. `check --json` was released with this key. */
  faults: string[];
  /** What a person should know, and that stops nothing. */
  notes: string[];
}

export interface SourceReport extends Findings, Pick<SourceStatus, 'state' | 'protocol' | 'startMs'> {
  name: string;
  /** How many tools the caller may call. */
  tools: number;
  /** What their definitions cost a model. */
  tokens: number;
}

export interface Report extends Findings {
  sources: SourceReport[];
  /** What the caller's list really costs, which is less under search discovery. */
  listedTokens: number;
  context: ContextReport;
}

/** How things stand, for `toolpier check` and the console. */
export async function reportOn({ gateway, services, settings }: App, caller: Caller): Promise<Report> {
  const { view } = gateway;
  const reachable = new Set(view.reachable(caller));
  const { catalog } = view.offerTo(caller);
  const report: Report = {
    sources: await Promise.all(gateway.sources.map((source) => sourceReport(source, caller, catalog, reachable))),
    listedTokens: tokensOf(view.listed({ ...caller, via: 'mcp' })),
    context: contextReport(gateway, caller),
    faults: [],
    notes: [],
  };
  const needsRoots = view.catalog.entries.some(({ tool }) => tool.paths?.path ?? tool.paths?.repo_path);
  const rootsProblem =
    needsRoots &&
    (await gateway
      .openCall(caller)
      .roots()
      .then(() => undefined, messageOf));
  if (rootsProblem) report.notes.push(`From this folder: ${rootsProblem}`);
  report.notes.push(...idleRules(gateway, caller, profilesForElsewhere(settings)));
  report.notes.push(...idleOverrides(gateway, caller));
  report.notes.push(...unboundByHiding(settings));
  report.notes.push(...lackingVariables(settings));
  const redisProblem = await services.state.cluster?.problem();
  if (redisProblem) report.faults.push(redisProblem);
  return report;
}

/** The rules of another project's profile name tools that are not here. */
function profilesForElsewhere({ projects, applied = [], clients = [] }: Settings): string[] {
  const usedHere = new Set(['default', ...[...applied, ...clients].map(({ profile }) => profile)]);
  return projects.flatMap(({ profile }) => (profile === undefined || usedHere.has(profile) ? [] : profile));
}

function lackingVariables(settings: Settings): string[] {
  const { callers } = settings;
  return serversAndApis(settings).flatMap(({ name, callerValues = {} }) =>
    variablesOf(callerValues).flatMap((variable) => {
      const lacking = [...callers].flatMap(([caller, { variables }]) => (variables.has(variable) ? [] : caller));
      return lacking.length > 0
        ? `"${name}" is closed to callers with no ${variable}: ${listWithRest(lacking, NAMES_SHOWN)}.`
        : [];
    }),
  );
}

/** toolpier does not know which files a server or a raw command opens. */
function unboundByHiding({ profiles, servers, commands }: Settings): string[] {
  if (![...profiles.values()].some(({ hidePaths }) => hidePaths?.length)) return [];
  const names = [...servers, ...commands.filter(({ tools }) => !tools)].map(({ name }) => name);
  if (names.length === 0) return [];
  const unbound = listWithRest(names, NAMES_SHOWN);
  return [`hidePaths does not bind servers and raw commands (${unbound}). Deny those of their tools that read files.`];
}

async function sourceReport(
  configured: Source,
  caller: Caller,
  catalog: Catalog,
  reachable: ReadonlySet<CatalogEntry>,
): Promise<SourceReport> {
  const { byCaller } = configured;
  const source = byCaller?.shownTo(caller.name) ?? configured;
  const diagnosed = await source.diagnose?.();
  const status: SourceStatus | undefined = diagnosed
    ? { state: 'down', problem: diagnosed }
    : (byCaller?.status(caller.name) ?? source.status?.());
  const { state = 'ready', problem, protocol, startMs } = status ?? {};
  const entries = catalog.entriesOf(source);
  const shown = entries.filter((entry) => reachable.has(entry));
  // Whoever runs toolpier for others need not have a credential of their own.
  const lacksCredential = byCaller !== undefined && status?.needsLogin;
  const faults = problem && !lacksCredential ? [problem] : [];
  const withheld = entries.filter(({ tool }) => tool.withheld);
  if (withheld.length > 0) faults.push(`${namesOf(withheld)} withheld: ${withheld[0]?.tool.withheld}`);
  faults.push(...(catalog.problems.get(source) ?? []));
  const repaired = entries.filter(wasRepaired);
  const repairNote = `schema repaired for ${namesOf(repaired)}, which some clients would refuse. Calls are unaffected; only the server can fix it.`;
  const notes = [...(configured.notes?.() ?? []), ...(repaired.length > 0 ? [repairNote] : [])];
  if (lacksCredential) notes.push(`not tried: ${problem}`);
  return { name: source.name, state, protocol, startMs, tools: shown.length, tokens: tokensOf(shown), faults, notes };
}

function wasRepaired({ tool, definition }: CatalogEntry): boolean {
  // Many servers leave out an empty `properties`, which is not worth a word.
  return (
    tool.relayed !== undefined && !isDeepStrictEqual(definition.inputSchema, { properties: {}, ...tool.inputSchema })
  );
}

function namesOf(entries: readonly CatalogEntry[]): string {
  const names = entries.map(({ name }) => name);
  return listWithRest(names, NAMES_SHOWN);
}
