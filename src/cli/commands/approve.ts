import type { Command } from 'commander';
import { confirm } from '../confirm.js';
import { log, settingsForDialogue } from '../log.js';
import { type CommonOptions, withConfigOption, withExamples } from '../options.js';
import { adminFor, print } from '../terminal.js';

const inProject = (project: string | undefined): string => (project ? ` in ${project}` : '');
const LISTED_CHARS = 100;

export function addApprove(program: Command): void {
  const command = program
    .command('approve')
    .description('list the calls that wait for an approval, or grant one')
    .argument('[ID]', 'from the refusal, or from the list')
    .option('--deny', 'refuse it instead')
    .option('--yes', 'do not ask; for scripts');
  withExamples(withConfigOption(command), 'approve', 'approve 3f9a2c71d0');
  command.action(async (id: string | undefined, options: CommonOptions & { deny?: boolean; yes?: boolean }) => {
    const admin = await adminFor(settingsForDialogue({ file: options.config }));
    const pending = await admin.pendingApprovals();
    if (id === undefined) {
      for (const { id, caller, tool, project, details } of pending)
        print(`${id}  ${caller}  ${tool}${inProject(project)}  ${startOf(details)}\n`);
      return log.info(
        pending.length > 0 ? 'To see one whole and grant it: toolpier approve ID' : 'No call waits for an approval.',
      );
    }
    const gone = new Error(
      `No call waits under "${id}". It may have expired, or been settled. "toolpier approve" lists those that do.`,
    );
    const approval = pending.find((candidate) => candidate.id === id);
    if (!approval) throw gone;
    const { details } = await admin.detailsOf(approval);
    print(`${approval.caller} wants to call ${approval.tool}${inProject(approval.project)} with:\n${details}\n`);
    if (!options.deny) await confirm('Allow this call, once?', options.yes);
    if (!(await admin.settleApproval(id, !options.deny))) throw gone;
    log.info(options.deny ? 'Refused.' : 'Approved. The same call now goes through, once.');
  });
}

function startOf(details: string): string {
  const line = details.replace(/\n */g, ' ');
  if (line.length <= LISTED_CHARS) return line;
  return `${line.slice(0, LISTED_CHARS)} [${line.length - LISTED_CHARS} more characters]`;
}
