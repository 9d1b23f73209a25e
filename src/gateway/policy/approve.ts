import type { RequestChannel } from '../../core/client.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { isJsonObject, visibleJson } from '../../core/json.js';
import { ownCommand } from '../../system/command-line.js';
import { digestOf } from '../../system/digest.js';
import type { Call } from '../call.js';
import type { GatewayConfig } from '../config.js';
import type { Target } from '../resolver.js';
import { Approvals, SHOWN_CHARS } from './approvals.js';
import { pathsLine } from './call-details.js';
import { question } from './question.js';

const FORM = {
  type: 'object',
  // Some clients accept a form with no field by themselves.
  properties: { approve: { type: 'boolean', title: 'Allow this call', default: true } },
};

/** The refusal of a call whose request now waits for a person. */
export class ApprovalNeeded extends ToolError {
  constructor(
    readonly call: Call,
    readonly id: string,
    /** A sentence that names the tool and the rule. */
    readonly need: string,
    readonly command: string,
  ) {
    super(`${need} Ask the user to run this, then make the same call again:\n${command}`, 'denied');
  }
}

/** Returns once a person has approved this very call, and says how. Otherwise throws a `denied` ToolError. */
export async function approve(target: Target, rule: string, call: Call, config: GatewayConfig): Promise<string> {
  const { name, source, operation } = target;
  const args = { ...target.arguments, ...target.entry?.tool.override?.arguments };
  const { caller, client, signal } = call;
  const { services, configFile, audit } = config;
  const { cluster } = services.state;
  const need = `${name} needs an approval, because ${rule}`;
  const refusal = (cause: string): ToolError => new ToolError(`${need} ${cause}`, 'denied');
  const problem = await cluster?.problem();
  if (problem) throw refusal(problem);

  const paths = [...(call.confinedPaths?.values() ?? [])].flat();
  const where = pathsLine(paths);
  const details = services.redactor.redactByName(visibleJson(args) + where);
  if (client && showsForms(client) && details.length <= SHOWN_CHARS) {
    const message = question(name, args, where, (text) => services.redactor.redactByName(text));
    const response = await client
      .requestInput('elicitation/create', { message, requestedSchema: FORM }, call.isInScript ? signal : undefined)
      .catch(() => signal.throwIfAborted());
    const isUnticked = isJsonObject(response?.content) && response.content.approve === false;
    if (response?.action === 'accept' && !isUnticked) return 'client';
    // A client with nobody in front of it cancels, and the request is then filed as for one that cannot ask.
    if (response && response.action !== 'cancel') throw refusal('The user did not give it.');
  }

  // Every stdio client is "local", so on one machine the config and the folder tell them apart.
  const scope = [...(cluster ? [] : [configFile, caller.workspace.folder]), ...(config.projects?.folders ?? [])];
  const digest = digestOf([scope, caller.name, source.name, operation.aliasOf ?? operation.name, args, paths]);
  // With Redis the person may be on another machine, where only the config names the audit log.
  const request = { caller: caller.name, tool: name, details, digest, audit: cluster ? undefined : (audit ?? null) };
  const approval = await new Approvals(services.state)
    .claim({ ...request, project: config.projects?.of(source.name) })
    .catch((error: unknown) => Promise.reject(refusal(messageOf(error))));
  if (approval.isGranted) return approval.id;
  const command = ownCommand(['approve', approval.id], cluster ? configFile : undefined);
  throw new ApprovalNeeded(call, approval.id, need, command);
}

function showsForms({ capabilities: { elicitation } }: RequestChannel): boolean {
  return isJsonObject(elicitation) && (Boolean(elicitation.form) || !elicitation.url);
}
