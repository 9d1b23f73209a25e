// Some programs take each of their settings as an option too, and list the settings on a page of their own.

import type { Line } from './lines.js';
import type { OptionRow } from './option-rows.js';
import { parseSpec } from './option-spec.js';

const BULLET = /^[•o*] +/;
/** The type and then the description follow a setting's name within this many lines. */
const REACH = 8;
/** Every subcommand gets these options, so of some hundred settings only these and those with a shorthand are kept. */
const EVERYDAY = /^(json|color|cache|dry-run|(prefer-)?offline|ignore-scripts|legacy-peer-deps|omit|audit|fund)$/;

/** Reads entries such as `loglevel`, `Default: "notice"`, `Type: String`, and shorthands such as `--silent: --loglevel silent`. */
export function settingRows(lines: readonly Line[]): OptionRow[] {
  const texts = lines.map(({ text }) => text).filter(Boolean);
  const plain = texts.map((text) => text.replace(BULLET, ''));
  const withShorthand = new Set(plain.map((text) => /^-[\w-]+: --([\w-]+)/.exec(text)?.[1]));
  const row = (spec: string, description = ''): OptionRow => ({
    flags: parseSpec(spec, true, true)?.flags ?? [],
    description,
  });
  return plain.flatMap((text, at) => {
    const [, shorthand, meaning] = /^(--[a-z-]{4,}): (--\S+ \w+)$/.exec(text) ?? [];
    if (shorthand) return [row(shorthand, `The same as ${meaning}`)];
    if (!(withShorthand.has(text) || EVERYDAY.test(text)) || !plain[at + 1]?.startsWith('Default: ')) return [];
    const typeAt = at + plain.slice(at, at + REACH).findIndex((line) => line.startsWith('Type: '));
    if (typeAt < at) return [];
    const description = texts.slice(typeAt, typeAt + REACH).find((line) => !BULLET.test(line));
    if (!/^Type: (null or )?Boolean$/.test(plain[typeAt] ?? '')) return [row(`--${text}=<value>`, description)];
    return [row(plain[at + 1] === 'Default: true' ? `--[no-]${text}` : `--${text}`, description)];
  });
}
