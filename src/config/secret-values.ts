// Which configured values are secrets. Hiding a plain one, such as a path, would garble every message that has it.
import { existsSync } from 'node:fs';
import { unescape as percentDecode } from 'node:querystring';
import { addSecret } from '../system/redactor.js';

const SECRET_NAME = /key|token|secret|passw|pass$|auth(?!or(?!iz))|credential|cookie|signature|^sig$|webhook|_pat$/i;
const SECRET_OPTION = /(key|token|secret|password)$/i;
const PLAIN_NAME =
  /(^|_)(ENV|PATH|HOME|DIR|FILE|USER|USERNAME|NAME|LANG|TZ|LEVEL|MODE|HOST|PORT|REGION|VERSION|MODEL|OPTIONS)$|^LC_/i;
/** A path, a short word or a number. */
const PLAIN_VALUE = /^(\/|~\/|\.\.?\/|[A-Za-z]:\\)|^([a-z]{1,12}|[\d.]{1,15})$/;
const PLAIN_HEADER = /^(accept(-.*)?|content-type|user-agent|origin|.*-version)$/i;

const isUrl = (text: string): boolean => text.includes('://') && URL.canParse(text);

export function hideVariable(name: string, value: string): void {
  if (isUrl(value)) hideInUrl(value);
  const plain = SECRET_NAME.test(name)
    ? value.startsWith('/') && existsSync(value)
    : isUrl(value) || PLAIN_NAME.test(name) || PLAIN_VALUE.test(value);
  if (!plain) addSecret(value);
}

/** Servers take secrets as `--token X`, `--token=X`, `-e TOKEN=X`, `--header "Authorization: X"` and in URLs. */
export function hideInArguments(args: readonly string[]): void {
  for (const [index, arg] of args.entries()) {
    const previous = args[index - 1] ?? '';
    const [, name = '', sign, value = ''] = /^([\w-]+)([=:]) ?(.*)$/s.exec(arg) ?? [];
    for (const url of [arg, value].filter(isUrl)) hideInUrl(url);
    if (/^--[\w-]+$/.test(previous) && SECRET_OPTION.test(previous) && !arg.startsWith('-'))
      hideVariable(previous, arg);
    else if (SECRET_NAME.test(name)) (sign === ':' ? hideHeader : hideVariable)(name, value);
  }
}

export function hideHeader(name: string, value: string): void {
  if (PLAIN_HEADER.test(name)) return;
  addSecret(value);
  addSecret(value.replace(/^(bearer|basic|token) +/i, ''));
}

export function hideInUrl(text: string): void {
  const url = new URL(text);
  // A user name with no password is a token.
  const credential = url.password || (url.protocol.startsWith('http') ? url.username : '');
  addSecret(credential);
  addSecret(percentDecode(credential));
  for (const [name, value] of url.searchParams) if (SECRET_NAME.test(name)) addSecret(value);
}
