// How `import` and `connect` talk.

import type { ClientApp } from '../../client-apps/client-apps.js';
import type { ClientRules } from '../../client-apps/client-rules.js';
import type { ServerName } from '../../client-apps/connect.js';
import { withoutControlCharacters } from '../../system/log.js';
import { painted } from '../colour.js';

export function say(...lines: string[]): void {
  for (const line of lines) process.stdout.write(`${line}\n`);
}

/** Names and reasons come from files that anybody may have written. */
export const plain = withoutControlCharacters;
export const caution = (text: string): string => painted('yellow', plain(text));

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const labelOf = ({ name, project }: ServerName): string => (project ? `${name} (in ${project})` : name);

export const listed = (what: string, names: readonly string[], after = ''): string[] =>
  names.length > 0 ? [plain(`${what}: ${names.join(', ')}${after}`)] : [];

export function rulesAccount({ title }: ClientApp, { account, builtInsOff }: ClientRules): string[] {
  const off = builtInsOff ? [caution(`${title} gets no git and file tools: ${builtInsOff.replace(/\.$/, '')}.`)] : [];
  return [...account.map((sentence) => plain(sentence)), ...off];
}
