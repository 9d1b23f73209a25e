import type { RequestChannel } from '../../core/client.js';
import type { CallRequest } from '../../core/endpoint.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { isJsonObject, visibleJson } from '../../core/json.js';
import { ownCommand } from '../../system/command-line.js';
import { digestOf } from '../../system/digest.js';
import { redact } from '../../system/redactor.js';
import type { SharedState } from '../../system/state/shared-state.js';
import type { CatalogEntry } from '../catalog.js';
import { Approvals, SHOWN_CHARS } from './approvals.js';

const FORM = {
  type: 'object',
  // Some clients accept a form with no field by themselves.
  properties: { approve: { type: 'boolean', title: 'Allow this call', default: true } },
};

export interface Case {
  request: CallRequest;
  entry: CatalogEntry;
  rule: string;
  /** The real paths that its arguments stand for. */
  paths: ReadonlyMap<string, readonly string[]> | undefined;
}

export interface Authority {
  redis: string | undefined;
  /** What `toolpier approve` must be told, to find the same Redis. */
  configFile: string | undefined;
  shared: SharedState;
}

/** Returns once a person has approved this very call, and says how. Otherwise throws a `denied` ToolError. */
export async function approve(
  { request, entry, rule, paths }: Case,
  { redis, configFile, shared }: Authority,
): Promise<string> {
  const { caller, client, signal } = request;
  const refusal = (cause: string): ToolError =>
    new ToolError(`${entry.name} needs an approval, as ${rule}. ${cause}`, 'denied');
  const problem = await shared.cluster?.problem();
  if (problem) throw refusal(problem);
  const places = [...(paths?.values() ?? [])].flat();
  const details = redact(
    visibleJson(request.arguments) + (places.length > 0 ? `\nOn: ${visibleJson(places).replace(/\n */g, '')}` : ''),
  );

  if (client && showsForms(client) && details.length <= SHOWN_CHARS) {
    const message = `Allow ${entry.name} with these arguments?\n${details}`;
    const answer = await client
      .requestInput('elicitation/create', { message, requestedSchema: FORM })
      .catch(() => signal?.throwIfAborted());
    if (answer?.action === 'accept' && !(isJsonObject(answer.content) && answer.content.approve === false))
      return 'client';
    if (answer) throw refusal('The user did not give it.');
  }

  // Every stdio client is "local", so on one machine the config and the folder tell them apart.
  const scope = redis ? [] : [configFile, process.cwd()];
  const digest = digestOf([
    scope,
    caller.name,
    entry.source.name,
    entry.tool.aliasOf ?? entry.tool.name,
    request.arguments,
    places,
  ]);
  const approval = await new Approvals(redis)
    .claim({ caller: caller.name, tool: entry.name, details, digest })
    .catch((error: unknown) => Promise.reject(refusal(messageOf(error))));
  if (approval.isGranted) return approval.id;
  throw refusal(
    `Ask the user to run this, then make the same call again:\n${ownCommand(['approve', approval.id], redis && configFile)}`,
  );
}

function showsForms({ capabilities: { elicitation } }: RequestChannel): boolean {
  return isJsonObject(elicitation) && (Boolean(elicitation.form) || !elicitation.url);
}
