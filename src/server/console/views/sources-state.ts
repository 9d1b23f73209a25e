import type { SourceReport } from '../../../app/report.js';
import { realPathOf } from '../../../config/projects.js';
import type { Settings } from '../../../config/settings.js';
import { isWithin } from '../../../system/paths/real-path.js';
import type { ConsoleContext } from '../endpoint.js';
import type { EntryView, ProjectView, SourcesState, SourceView } from '../shapes/sources.js';

/** The part of the state that the Sources view shows. */
export function sourcesState({ app, loginAttempts }: ConsoleContext, reports: readonly SourceReport[]): SourcesState {
  const { settings, gateway, services, configWatch } = app;
  const kinds = kindsOf(reports, settings);
  const sources = reports.map((report, at): SourceView => {
    const source = gateway.sources[at];
    const kind = kinds[at] ?? 'built in';
    const isEntry = kind !== 'built in';
    const canLogIn = source?.status?.().needsLogin ?? false;
    return {
      ...report,
      kind,
      project: isEntry ? projectNaming(report.name, settings) : undefined,
      stderr: source?.stderr?.() ?? '',
      canRestart: source?.restart !== undefined,
      canLogIn,
      canSwitch: isEntry && !settings.replaced && (kind !== 'not usable' || isEntryName(report.name, settings)),
      isForEachCaller: source?.byCaller !== undefined,
      leftOut: source?.leftOut?.().length ?? 0,
      login: canLogIn ? loginAttempts.of(report.name) : undefined,
    };
  });
  const unapplied = configWatch?.unapplied;
  return {
    sources,
    switchedOff: switchedOffHere(settings),
    projects: projectViews(settings),
    unapplied: unapplied && { ...unapplied, message: services.redactor.redact(unapplied.message) },
  };
}

/** An entry may have the name of a built-in source, and then comes after it. */
function kindsOf(reports: readonly SourceReport[], settings: Settings): (SourceView['kind'] | undefined)[] {
  const { commands, servers, apis, unusable } = settings;
  const sections = [
    ['program', commands],
    ['server', servers],
    ['API', apis],
    ['not usable', unusable],
  ] as const;
  const entries = sections.flatMap(([kind, section]) => section.map(({ name }) => ({ kind, name })));
  const kinds = reports
    .toReversed()
    .map(({ name }) => (entries.at(-1)?.name === name ? entries.pop()?.kind : undefined));
  return kinds.reverse();
}

/** A root or the search can be unusable too, and has no switch. */
function isEntryName(name: string, settings: Settings): boolean {
  return settings.entryNames?.on.includes(name) || projectNaming(name, settings) !== undefined;
}

function projectNaming(name: string, { applied = [] }: Settings): string | undefined {
  return applied.findLast(({ entries }) => entries.has(name))?.folder;
}

function switchedOffHere({ entryNames, applied = [] }: Settings): EntryView[] {
  const off = new Map<string, EntryView>(entryNames?.off.map((name) => [name, { name, project: undefined }]));
  for (const { folder, entries } of applied) {
    for (const [name, read] of entries) {
      if (read) off.delete(name);
      else off.set(name, { name, project: folder });
    }
  }
  return [...off.values()];
}

function projectViews({ projects, applied = [], entryNames }: Settings): ProjectView[] {
  const placed = projects.map((project) => ({ ...project, folder: realPathOf(project.folder) }));
  return placed.map(({ folder, profile, entries }) => {
    const around = placed.filter((outer) => isWithin(folder, outer.folder));
    const names = [
      ...(entryNames?.on ?? []),
      ...around.flatMap((outer) => [...outer.entries].flatMap(([name, read]) => (read ? name : []))),
    ];
    return {
      folder,
      profile,
      applies: applied.some((other) => other.folder === folder),
      entries: [...entries].map(([name, read]) => ({ name, isOn: read !== undefined })),
      inherited: [...new Set(names)].filter((name) => !entries.has(name)),
    };
  });
}
