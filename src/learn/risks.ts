// Which options do more than their command's name says. These are guesses from the help, and err towards caution.
import type { Parameter } from '../config/tool-parameter.js';
import type { Flag } from './parse/option-spec.js';

const READ_CHARS = 200;
const PROGRAM = '(command|cmd|program|prog|executable|script|shell|editor|pager|browser|helper|hook|plugin|tool)';
const NAMES_A_PROGRAM = new RegExp(
  `(^|-)(${PROGRAM}|exec|execdir|exec-path|pre|rsh|entrypoint|(upload|receive)-pack|checkpoint-action|eval|node-options|call)$`,
);
const IS_A_PROGRAM = new RegExp(`^\\W*${PROGRAM}\\W*$`, 'i');
const STARTS_A_PROGRAM = new RegExp(
  [
    `\\b(run|execute|exec|invoke|spawn|launch|pipe|open|start)s?\\b.{0,50}\\b(?<!the |this |git )${PROGRAM}s?\\b(?![- ]line)`,
    `\\b${PROGRAM}s? to (be )?(run|execute|invoke|use)`,
    '\\bexternal .{0,20}(command|program|helper|tool|filter|diff|driver)',
    '\\bfilter through\\b|\\$(PAGER|EDITOR)',
    '\\b(in|with) (the|a|your) (web |text )?(browser|editor|pager)',
  ].join('|'),
  'i',
);
const STARTS_ONE_BY_NAME =
  /^(ext-diff|textconv|web|edit|editor|open-files-in-pager|show-signature|enable-(helm|exec|alpha-plugins))$/;
const RUNS_NOTHING_MORE = /\bserver\b|in the background|will not/i;
/** Settings can name a pager, an alias or a credential helper. */
const LOADS_SETTINGS = /^((kube|user|global)?config(-env|-file)?|rcfile|git-dir|kuberc)$/;

const NAMES_AN_OUTPUT =
  /(^|-)(out|output|dest|destination|logs?|cache|dump|trace|report)-?(file|dir|directory|path)$|^(profile-output|cache)$|^save(-to)?$/;
const IS_A_FILE = /file|path|dir|folder/i;
const WRITES_A_FILE =
  /\b(write|writes|written|save|saves|saved|dump|store|log|output|append|export|redirect|download)\b.{0,50}\b(to|into|in)\b.{0,30}(file|director|folder|path|disk)|\b(file|directory|folder|path)\b.{0,20}\b(to|for) (write|save|store|writing|saving|storing)|\boutput (file|directory|folder)|^(write|save|create|overwrite)\b|\bto capture\b/i;
const CHANGES =
  /^(delete|remove|prune|purge|fix|write|in-place|overwrite|replace|update|set|unset|add|create|apply|clear|reset)(-all)?$/;

export function riskOf({ name: flag, placeholders }: Flag, description: string): Parameter['risk'] {
  const name = flag.replace(/^-+/, '');
  const text = description.slice(0, READ_CHARS).replace(/\s+/g, ' ').replace(/\. .*/, '');
  const [value] = placeholders.filter((word) => !/^(true|false):$/.test(word));
  if (/^(no|ignore|skip|disable|without)-/.test(name) || /^(do not|don't|disallow|disable|the opposite)/i.test(text))
    return undefined;
  if (STARTS_ONE_BY_NAME.test(name) || (STARTS_A_PROGRAM.test(text) && !RUNS_NOTHING_MORE.test(text))) return 'runs';
  if (value !== undefined) {
    const loadsSettings = LOADS_SETTINGS.test(name) || (name === 'c' && /name.?=|config/i.test(value + text));
    if (NAMES_A_PROGRAM.test(name) || IS_A_PROGRAM.test(value) || loadsSettings) return 'runs';
    const isOutput = /^(o|out|output)$/.test(name) && (IS_A_FILE.test(value) || text === '');
    if (isOutput || NAMES_AN_OUTPUT.test(name)) return 'writes';
  }
  return WRITES_A_FILE.test(text) || CHANGES.test(name) ? 'writes' : undefined;
}
