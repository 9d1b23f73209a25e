// An installed bubblewrap may still be forbidden to make namespaces, which only running it shows.
import { messageOf } from '../../core/errors.js';
import { minimalEnvironment } from '../launcher/environment.js';
import { findProgram } from '../launcher/find-program.js';
import { describeExit } from '../launcher/process.js';
import { runProcess } from '../launcher/run-process.js';
import { bubblewrapLine, type SandboxGrants } from './bubblewrap.js';

const TIMEOUT_MS = 10_000;
const SHOWN_CHARS = 500;

export const BWRAP_MISSING =
  'The sandbox needs bubblewrap, and bwrap is not on PATH. Install the Linux package "bubblewrap", or set "sandbox.wrapper".';

export const SANDBOX_FIX = [
  'If bwrap was refused a permission or a namespace, the user must allow it user namespaces.',
  'On Ubuntu 23.10 and later, AppArmor forbids them: give bwrap a profile with "userns," in /etc/apparmor.d/bwrap.',
  'Elsewhere, check the sysctl user.max_user_namespaces, or the seccomp profile of the container.',
  `toolpier's docs/sources/sandbox.md has the steps. "sandbox.wrapper" uses another sandbox.`,
].join(' ');

/** Runs a harmless program in a sandbox with these grants. Returns what went wrong, and the fix. */
export async function whySandboxFails(grants: SandboxGrants): Promise<string | undefined> {
  const program = findProgram('bwrap');
  if (!program) return BWRAP_MISSING;
  const confinement = { program, searchPath: '', cwd: '/', folders: [], secrets: [], guards: [], grants };
  let complaint = '';
  try {
    const exit = await runProcess(program, [...bubblewrapLine(confinement).slice(1), '--version'], {
      env: minimalEnvironment(),
      signal: AbortSignal.timeout(TIMEOUT_MS),
      onStdout() {},
      onStderr(chunk) {
        complaint = (complaint + chunk).slice(0, SHOWN_CHARS);
      },
    });
    if (exit.code === 0) return undefined;
    complaint ||= describeExit(exit);
  } catch (error) {
    complaint = messageOf(error);
  }
  return `The sandbox cannot be set up (${complaint.trim()}). ${SANDBOX_FIX}`;
}
