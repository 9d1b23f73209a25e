// The text that a person judges a call by: its arguments as JSON, then a line with the real paths, if it has any.
import { type JsonObject, parseJsonObject, visibleJson } from '../../core/json.js';

const PATHS_START = '\nOn: ';
const CHARS_OF_A_CUT_VALUE = 1000;
const CUT_AT_THE_END = /\n\[\d+ more characters are not shown\]$/;

export const pathsLine = (paths: readonly string[]): string =>
  paths.length > 0 ? PATHS_START + visibleJson(paths).replace(/\n */g, '') : '';

/** `args` is undefined if the text is no longer the whole JSON, because it was cut or a secret in it was replaced. */
export function readDetails(details: string): { args: JsonObject | undefined; paths: string[] } {
  const [json = '', rest = ''] = details.split(PATHS_START);
  const args = parseJsonObject(json);
  const paths = parseJsonObject(`{"paths":${rest}}`)?.paths;
  // Two keys can become one when secrets are replaced, and parsing would then drop a value.
  const isWhole = args && visibleJson(args).length === json.length && (rest === '' || Array.isArray(paths));
  return { args: isWhole ? args : undefined, paths: Array.isArray(paths) ? paths.map(String) : [] };
}

/** Cuts the long values first, so that they do not push out the short ones, which say what the call is about. */
export function shortened(details: string, mostChars: number): string {
  const { args, paths } = readDetails(details);
  const entries = Object.entries(args ?? {}).map(([name, value]) => {
    const text = typeof value === 'string' ? value : visibleJson(value);
    return [name, text.length > CHARS_OF_A_CUT_VALUE ? cut(text, CHARS_OF_A_CUT_VALUE) : value];
  });
  const short = visibleJson(Object.fromEntries(entries)) + pathsLine(paths);
  return args && short.length <= mostChars ? short : cut(details, mostChars);
}

/** Earlier versions marked a cut only in the text. */
export const endsInCut = (details: string): boolean => CUT_AT_THE_END.test(details.slice(-100));

const cut = (text: string, length: number): string =>
  `${text.slice(0, length)}\n[${text.length - length} more characters are not shown]`;
