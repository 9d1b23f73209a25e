import { ToolError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Operation, Parameter } from '../operation.js';
import { queryEncoderOf } from './form.js';
import { argumentOf, asItIs, isGiven, type Pair, refuseTakenNames, styledPairs, styledText } from './styles.js';

const MAX_HEADER_BYTES = 65_536;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const CONTROL_CHARACTER = /[^\t -~\x80-\uffff]/;
/** These say where and how a message travels, so no argument sets them. */
const TRANSPORT_HEADER =
  /^(host|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect|accept-encoding|proxy-.*)$/;

/** The names are in lower case. What the config sets wins over an argument, and that over the document. */
export function headersOf(
  operation: Operation,
  args: JsonObject,
  configured: Readonly<Record<string, string>>,
  bodyType: string | undefined,
): Record<string, string> {
  const headers: Record<string, string> = { accept: operation.accept ?? '*/*' };
  if (bodyType) headers['content-type'] = bodyType;
  let cookies: Pair[] = [];
  for (const parameter of operation.parameters) {
    const value = argumentOf(args, parameter.argument);
    if (!isGiven(value)) continue;
    if (parameter.in === 'cookie') cookies = cookies.concat(cookiesOf(parameter, value, operation));
    const name = parameter.name.toLowerCase();
    if (parameter.in !== 'header' || TRANSPORT_HEADER.test(name)) continue;
    if (!TOKEN.test(name)) throw invalid(parameter, "has a name that no header can have. Correct the API's document.");
    headers[name] = headerValue(parameter, styledText(name, value, parameter, asItIs));
  }
  for (const [name, value] of Object.entries(configured)) headers[name.toLowerCase()] = value;
  // Only this one names the boundary between the parts.
  if (bodyType && operation.body?.kind === 'multipart') headers['content-type'] = bodyType;
  if (cookies.length > 0) headers.cookie = withCookies(headers.cookie, cookies);
  return headers;
}

/** The bytes of UTF-8, each as one character, which is how a header is sent. */
function headerValue(parameter: Parameter, text: string): string {
  if (CONTROL_CHARACTER.test(text))
    throw invalid(parameter, 'is sent in a header, so it cannot hold a line break or a control character. Remove it.');
  const bytes = Buffer.from(text);
  if (bytes.length <= MAX_HEADER_BYTES) return bytes.toString('latin1');
  throw invalid(parameter, `has ${bytes.length} bytes, and a header may have ${MAX_HEADER_BYTES}. Shorten it.`);
}

function cookiesOf(parameter: Parameter, value: unknown, { parameters }: Operation): Pair[] {
  const isRaw = parameter.style === 'cookie';
  const pairs = styledPairs(parameter.name, value, parameter, isRaw ? asItIs : queryEncoderOf({}), asItIs);
  if (pairs.some(([name, text]) => !TOKEN.test(name) || text.includes(';')))
    throw invalid(parameter, 'is sent as a cookie, which needs a plain name and a value with no ";". Encode it.');
  if (isJsonObject(value)) {
    const taken = parameters.filter((other) => other.in === 'cookie' && other !== parameter).map(({ name }) => name);
    refuseTakenNames(parameter.argument, pairs, taken);
  }
  return pairs.map(([name, text]) => [name, headerValue(parameter, text)]);
}

function withCookies(header: string | undefined, cookies: readonly Pair[]): string {
  const present = header?.split(/;\s*/).filter(Boolean) ?? [];
  const taken = new Set(present.map((cookie) => cookie.split('=')[0]?.trim().toLowerCase()));
  const added = cookies.filter(([name]) => !taken.has(name.toLowerCase()));
  return [...present, ...added.map((pair) => pair.join('='))].join('; ');
}

const invalid = ({ argument }: Parameter, problem: string) => new ToolError(`${argument} ${problem}`, 'invalid');
