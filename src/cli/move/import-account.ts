// What `import` says: before anything changes, and at the end.

import type { ServerSurvey } from '../../app/survey.js';
import { unfilledBlanks } from '../../client-apps/configured.js';
import { dialectOf } from '../../client-apps/dialects/dialects.js';
import type { FoundServer } from '../../client-apps/found.js';
import type { ImportPlan } from '../../client-apps/import.js';
import { fingerprintOf } from '../../client-apps/import-record.js';
import type { Place } from '../../client-apps/placement.js';
import { ownCommand } from '../../system/command-line.js';
import { painted } from '../colour.js';
import type { ClientFile } from './client-files.js';
import { caution, counted, labelOf, listed, plain, rulesAccount } from './wording.js';

export const additionsOf = ({ places }: ImportPlan): [FoundServer, Place][] =>
  [...places].filter(([, { outcome }]) => outcome === 'added');

export function preview(files: readonly ClientFile[], plan: ImportPlan, isChange: boolean): string[] {
  const tables = files.flatMap(({ path, client, servers }) => {
    const width = servers.reduce((widest, { name }) => Math.max(widest, name.length), 0);
    const heading = `${painted('bold', client.title)}  ${painted('dim', plain(path))}`;
    return [
      servers.length === 0 ? `${heading}  no servers` : heading,
      ...servers.flatMap((server) => rows(server, plan, width)),
    ];
  });
  const clients = new Set(additionsOf(plan).map(([{ client }]) => client));
  const unseen = [...clients].flatMap((client) => dialectOf(client).caution ?? []);
  return [
    ...tables,
    ...[...plan.rules].flatMap(([client, rules]) => (isChange ? rulesAccount(client, rules) : [])),
    ...unseen.map((sentence) => caution(`${sentence} Switch those off again with toolpier disable.`)),
  ];
}

function rows(server: FoundServer, { places, staying }: ImportPlan, width: number): string[] {
  const row = (text: string, name = server.name): string => `  ${name.padEnd(width)}  ${text}`;
  const place = places.get(server);
  if (server.isToolpier) return [plain(row('skipped: it is toolpier'))];
  if (!place) return [caution(row(`stays in ${server.client.title}: ${staying.get(server)}`))];
  const blanks = unfilledBlanks(server, place.entry).map((blank) =>
    caution(row(`cannot translate: ${blank}. Put its value, or a \${VARIABLE}, in the config`, '')),
  );
  return [plain(row(outcomeOf(server, place))), ...blanks];
}

function outcomeOf({ name, project, offBecause, offIn }: FoundServer, place: Place): string {
  const scope = project ? ` for ${project}` : '';
  const renamed = place.name === name ? '' : ` as "${place.name}"`;
  if (place.outcome === 'there') return `already there${renamed}`;
  if (place.outcome === 'merged') return `merged into "${place.name}"${scope}`;
  const off = place.entry.enabled === false ? `, turned off${offBecause ? `: ${offBecause}` : ''}` : '';
  const offInProjects = offIn.length > 0 ? `, but off in ${offIn.join(', ')}` : '';
  return `added${scope}${renamed && `${renamed}, since another server has its name`}${off}${offInProjects}`;
}

export function finalAccount(
  plan: ImportPlan,
  surveys: ReadonlyMap<string, ServerSurvey>,
  configFlag: string | undefined,
): string[] {
  const additions = additionsOf(plan);
  const tried = additions.flatMap(([server, { name }]) => {
    const survey = surveys.get(fingerprintOf(server));
    return survey ? [{ ...survey, name, label: labelOf({ ...server, name }) }] : [];
  });
  const notLazy = tried.flatMap(({ name, label, whyNotLazy, needsLogin, problem }) => {
    if (needsLogin) return [caution(`${label} needs a login of its own: ${ownCommand(['login', name], configFlag)}`)];
    if (problem) return [caution(`${label} did not start, so it is not lazy: ${problem}`)];
    return whyNotLazy ? [plain(`${label} starts with toolpier, since ${whyNotLazy}.`)] : [];
  });
  const names = additions.map(([server, { name }]) => labelOf({ ...server, name }));
  return [
    additions.length > 0
      ? `Added ${counted(names.length, 'server')} to ${plan.config.path}.`
      : `Updated ${plan.config.path}.`,
    ...listed('Moved', names),
    ...[...plan.staying].map(([server, why]) =>
      caution(`Stays in ${server.client.title}: ${labelOf(server)}, since ${why}.`),
    ),
    ...notLazy,
    ...savings(tried.filter(({ keys }) => keys.lazy)),
  ];
}

function savings(lazy: readonly ServerSurvey[]): string[] {
  if (lazy.length === 0) return [];
  const tools = lazy.reduce((sum, survey) => sum + survey.tools.length, 0);
  const slowestMs = Math.max(...lazy.map(({ startMs = 0 }) => startMs));
  return [
    `Saved: a session does not wait for ${counted(lazy.length, 'server')} to start, which took ${(slowestMs / 1000).toFixed(1)} s. ` +
      `toolpier lists ${counted(tools, 'tool')} at once, and starts a server on its first call.`,
  ];
}
