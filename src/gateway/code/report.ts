// What the model reads when a script has ended or is suspended.
import type { TextOutput } from '../../core/result.js';
import { SUSPENDED } from './limits.js';
import type { Failure } from './protocol.js';
import type { MadeCall, Script } from './script.js';

const CALLS_SHOWN = 20;
const SHOWN_CHARS = 200;
const STATES = { ok: 'ok', failed: 'failed', refused: 'not run', running: 'cancelled, and may have taken effect' };

/** The parts are cut one by one, so a long log never hides what follows it. */
export function reportOf(script: Script): TextOutput {
  const logged = script.takeLog();
  const { ending } = script;
  if (script.isSuspended || !ending) return { parts: [logged, suspension(script)], isError: true };
  if ('failure' in ending)
    return { parts: [logged, failure(ending.failure, script.code), `\n\n${callsMade(script)}`], isError: true };
  const parts = ending.returned === undefined ? [logged.replace(/\n$/, '')] : [logged, ending.returned];
  const isSilent = !logged && ending.returned === undefined;
  const isUnfinished = script.unstarted > 0 || [...script.made].some(({ state }) => state === 'running');
  const notes = [
    isSilent && `The script returned nothing: its code is the body of a function, so use return. ${callsMade(script)}`,
    script.unhandled && `A promise that the script did not await was rejected: ${script.unhandled}`,
    isUnfinished && `The script returned without awaiting all its calls. ${isSilent ? '' : callsMade(script)}`,
  ].filter(Boolean);
  const note = notes.join('\n');
  return isSilent ? { parts: [note] } : { parts, ...(note && { note }) };
}

function failure({ message, line }: Failure, code: string): string {
  const source = line && code.split('\n')[line - 1]?.trim();
  if (!line) return `The script failed: ${message}`;
  return `The script failed at line ${line}: ${message}${source ? `\n${line} | ${brief(source)}` : ''}`;
}

function suspension(script: Script): string {
  const approvals = new Map(script.held.map(({ approval }) => [approval.id, approval]));
  return [
    'The script is suspended.',
    ...new Set([...approvals.values()].map(({ need }) => need)),
    'Ask the user to run this:',
    ...[...approvals.values()].map(({ command }) => command),
    `Then call run_code with {"resume": "${script.id}"} within ${SUSPENDED.minutes} minutes. Do not send the code again, which would repeat its calls.`,
    '',
    callsMade(script),
  ].join('\n');
}

function callsMade(script: Script): string {
  const made = [...script.made];
  if (made.length === 0) return 'It made no calls.';
  const earlier = made.slice(0, -CALLS_SHOWN);
  const lines = [
    ...counted(earlier),
    ...made
      .slice(-CALLS_SHOWN)
      .map(({ request, state }) => `${brief(request.name)} ${brief(request.json)}: ${STATES[state]}`),
  ];
  const unstarted = script.unstarted > 0 ? `\n${script.unstarted} more had not begun.` : '';
  return `Calls already made, which are not undone:\n${lines.map((line) => `- ${line}`).join('\n')}${unstarted}`;
}

function counted(calls: readonly MadeCall[]): string[] {
  const counts = new Map<string, number>();
  for (const { request, state } of calls) {
    const key = `${brief(request.name)}: ${STATES[state]}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  return [...counts].map(([key, count]) => `${count} × ${key}`);
}

function brief(text: string): string {
  return text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS)}…` : text;
}
