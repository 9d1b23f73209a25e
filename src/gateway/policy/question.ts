import { type JsonObject, visibleJson } from '../../core/json.js';

const LONGEST_WHOLE_LINE = 1000;
const CHARS_OF_A_CUT_VALUE = 200;

/**
 * What a person is asked. Some clients show only its first three lines, so the first holds the whole call, with the
 * short arguments before the long ones. `where` is the line that names the real paths.
 */
export function question(tool: string, args: JsonObject, where: string, redact: (text: string) => string): string {
  const oneLine = (value: unknown): string => redact(visibleJson(value)).replace(/\n */g, ' ');
  const parts = Object.entries(args)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({ name: oneLine(name), value: oneLine(value) }))
    .sort((a, b) => a.value.length - b.value.length);
  const line = (show: (value: string) => string): string =>
    `{${parts.map(({ name, value }) => `${name}: ${show(value)}`).join(', ')}}`;
  const whole = line((value) => value);
  const short = whole.length > LONGEST_WHOLE_LINE ? line(cut) : whole;
  if (short === whole) return `Allow ${tool} ${whole}?${redact(where)}`;
  return `Allow ${tool} (cut here, and whole below) ${short}?${redact(`${where}\n${visibleJson(args)}`)}`;
}

function cut(value: string): string {
  const characters = [...value];
  const rest = characters.length - CHARS_OF_A_CUT_VALUE;
  return rest > 0 ? `${characters.slice(0, CHARS_OF_A_CUT_VALUE).join('')}… [${rest} more characters]` : value;
}
