import { isDeepStrictEqual } from 'node:util';
import type { Caller } from '../core/caller.js';
import { messageOf } from '../core/errors.js';
import { didYouMean } from '../core/nearest.js';
import type { SourceStatus } from '../core/source.js';
import type { CatalogEntry } from '../gateway/catalog.js';
import type { Gateway } from '../gateway/gateway.js';
import { globList } from '../gateway/policy/globs.js';

/** A rough rule for English and JSON. No tokenizer is the same for all models. */
const CHARS_PER_TOKEN = 4;
const NAMES_SHOWN = 5;

export interface SourceReport {
  name: string;
  state: SourceStatus['state'];
  protocol: string | undefined;
  startMs: number | undefined;
  /** Those that the caller may call. */
  tools: number;
  /** What their definitions cost a model. */
  tokens: number;
  /** Each with its cause and its mend. */
  faults: string[];
  /** What a person should know, and that stops nothing. */
  notes: string[];
}

export interface Report {
  sources: SourceReport[];
  /** What the caller's list really costs, which is less under search discovery. */
  listedTokens: number;
  faults: string[];
  notes: string[];
}

export const tokensOf = ({ listing }: CatalogEntry): number =>
  Math.ceil(JSON.stringify(listing).length / CHARS_PER_TOKEN);

/** How things stand, for `toolpier check` and the console. */
export async function reportOn(gateway: Gateway, caller: Caller): Promise<Report> {
  const { catalog } = gateway.registry;
  const reachable = new Set(gateway.directory.reachable(caller));
  const sources = gateway.sources.map((source): SourceReport => {
    const { state = 'ready', problem, protocol, startMs } = source.status?.() ?? {};
    const entries = catalog.entriesOf(source);
    const shown = entries.filter((entry) => reachable.has(entry));
    const withheld = entries.filter(({ tool }) => tool.withheld);
    const repaired = entries.filter(wasRepaired);
    const faults = [
      problem,
      withheld.length > 0 && `${namesOf(withheld)} withheld: ${withheld[0]?.tool.withheld}`,
      ...(catalog.problems.get(source) ?? []),
    ];
    return {
      name: source.name,
      state,
      protocol,
      startMs,
      tools: shown.length,
      tokens: sum(shown.map(tokensOf)),
      faults: faults.filter((fault) => typeof fault === 'string'),
      notes:
        repaired.length > 0
          ? [
              `schema repaired for ${namesOf(repaired)}, which some clients would refuse. Calls are unaffected; only the server can mend it.`,
            ]
          : [],
    };
  });
  const needsRoots = gateway.sources.some((source) =>
    catalog.entriesOf(source).some(({ tool }) => tool.paths?.path ?? tool.paths?.repo_path),
  );
  const rootProblem = needsRoots && (await gateway.rootsFor(caller).then(() => undefined, messageOf));
  return {
    sources,
    listedTokens: sum(gateway.directory.listed({ ...caller, via: 'mcp' }).map(tokensOf)),
    faults: [(await gateway.setup.shared.cluster?.problem()) ?? []].flat(),
    notes: [...(rootProblem ? [`From this folder: ${rootProblem}`] : []), ...idleGlobs(gateway)],
  };
}

function wasRepaired({ tool, listing }: CatalogEntry): boolean {
  // Many servers leave out an empty `properties`, which is not worth a word.
  return tool.relayed !== undefined && !isDeepStrictEqual(listing.inputSchema, { properties: {}, ...tool.inputSchema });
}

/** A misspelt `deny` guards nothing. */
function idleGlobs({ setup, registry }: Gateway): string[] {
  const names = registry.catalog.entries.flatMap((entry) => entry.names);
  return [...setup.profiles].flatMap(([profile, { settings }]) =>
    (['allow', 'ask', 'deny', 'listed'] as const).flatMap((key) =>
      (settings[key] ?? [])
        .filter((glob) => !globList([glob])(names))
        .map(
          (glob) =>
            `${key} ${JSON.stringify(glob)} of the profile "${profile}" matches no tool.${didYouMean(glob, names)}`,
        ),
    ),
  );
}

function namesOf(entries: readonly CatalogEntry[]): string {
  const more = entries.length > NAMES_SHOWN ? ` and ${entries.length - NAMES_SHOWN} more` : '';
  return (
    entries
      .slice(0, NAMES_SHOWN)
      .map(({ name }) => name)
      .join(', ') + more
  );
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
