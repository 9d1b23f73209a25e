// Decides which configured values are secrets. Hiding a plain value would garble every message that contains it.
import { existsSync } from 'node:fs';
import { unescape as percentDecode } from 'node:querystring';
import { isJsonObject } from '../core/json.js';
import type { Redactor } from '../system/redactor.js';
import type { ApiSettings, Settings } from './settings.js';

const SECRET_NAME = /passw|secret|token$|api.?key|authorization|credential/i;
/** These words mark a secret in a setting's name, but are too common in the names of a tool's arguments. */
const SECRET_SETTING = /key|token|pass$|pwd$|auth(?!or)|cookie|signature|^sig$|webhook|_pat$/i;
const SECRET_OPTION = /^--[\w-]*(key|token|secret|password)$/i;
const PLAIN_VARIABLE =
  /(^|_)(ENV|PATH|HOME|DIR|FILE|USER|USERNAME|NAME|LANG|TZ|LEVEL|MODE|HOST|PORT|REGION|VERSION|MODEL|OPTIONS)$|^LC_/i;
const PLAIN_HEADER = /^(accept(-.*)?|content-type|user-agent|origin|.*-version)$/i;
const PATH_START = /^(\/|~\/|\.\.?\/|[A-Za-z]:\\)/;
const SHORT_WORD_OR_NUMBER = /^([a-z]{1,12}|[\d.]{1,15})$/;
const WORD = /^([A-Z]?[a-z]{1,14}([A-Z][a-z]{2,14})?|[A-Z]{1,8})?\d{0,4}$/;
const UNLIKE_WORDS = /[b-df-hj-np-tv-xz]{5}|secret|token|passw|^(bearer|basic) /i;
const TOKEN = /^(?=.*\d)(?=.*[a-z])[\w+=/.-]{20,}$/i;
const PLAIN_SETTING = /^(enabled|disabled|default|required|optional)$/i;
const SHORTEST_SECRET_LINE = 16;

/** Whether the name of an argument or a key says that its value is a secret. */
export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);
const isSecretSetting = (name: string): boolean => isSecretName(name) || SECRET_SETTING.test(name);
const isUrl = (text: string): boolean => text.includes('://') && URL.canParse(text);

/** Tells `acme/production` and `us-east-1` from a token. Capitals together with digits count as a token. */
function readsAsWords(value: string): boolean {
  if (SHORT_WORD_OR_NUMBER.test(value)) return true;
  if (UNLIKE_WORDS.test(value) || (/[A-Z]/.test(value) && /\d/.test(value))) return false;
  const words = value.replace(/:\d{1,5}$/, '').split(/[-_/.,@ ]/);
  return words.every((word) => WORD.test(word));
}

/** Declares every secret in the settings, each under the name that the config gives it. */
export function declareSecrets(settings: Settings, redactor: Redactor): void {
  const { servers, commands, apis, search, tracing, clients = [], http, redis } = settings;
  for (const { name, transport, oauth } of servers) {
    if (transport.type === 'stdio') {
      declareVariables(transport.env, redactor);
      declareInherited(transport.inheritedEnv, redactor);
      declareArguments(transport.args, redactor);
    } else declareRemote(name, transport.url, transport.headers, redactor);
    if (oauth?.clientSecret) redactor.add(oauth.clientSecret, `${name}.oauth.clientSecret`);
  }
  for (const api of apis) declareApi(api, redactor);
  for (const { env, inheritedEnv } of commands) {
    declareVariables(env, redactor);
    declareInherited(inheritedEnv, redactor);
  }
  for (const { overrides = {} } of [...servers, ...commands, ...apis])
    for (const override of Object.values(overrides)) declareFixed('arguments', override.arguments, redactor);
  for (const { name, token } of clients) redactor.add(token, `clients.${name}.token`);
  if (search?.apiKey) redactor.add(search.apiKey, 'search.apiKey');
  if (search?.url) declareUrl('search.url', search.url, redactor);
  if (tracing) declareRemote('tracing', tracing.endpoint, tracing.headers, redactor);
  if (http.console !== false && http.console.token) redactor.add(http.console.token, 'http.console.token');
  if (http.signIn?.clientSecret) redactor.add(http.signIn.clientSecret, 'http.signIn.clientSecret');
  const introspectionSecret = settings.oauth?.introspection?.clientSecret;
  if (introspectionSecret) redactor.add(introspectionSecret, 'oauth.introspection.clientSecret');
  if (redis) declareUrl('redis', redis, redactor);
  if (settings.redisKey) redactor.add(settings.redisKey, 'redisKey');
}

export function declareVariables(variables: Record<string, string | undefined>, redactor: Redactor): void {
  for (const [name, value = ''] of Object.entries(variables)) {
    if (isUrl(value)) declareUrl(name, value, redactor);
    if (isSecretVariable(name, value)) redactor.add(value, name);
  }
}

/** Most fixed arguments are ids and plain text, so here it takes a telling name. */
function declareFixed(name: string, value: unknown, redactor: Redactor): void {
  if (Array.isArray(value)) for (const item of value) declareFixed(name, item, redactor);
  if (isJsonObject(value)) for (const [key, inner] of Object.entries(value)) declareFixed(key, inner, redactor);
  if (typeof value !== 'string') return;
  if (isSecretName(name)) redactor.add(value, name);
  if (isUrl(value)) declareUrl(name, value, redactor);
}

/** A value from a file or the keychain is a secret whatever it looks like. A log shows it a line at a time. */
export function declareStoredSecret(name: string, value: string, redactor: Redactor): void {
  const lines = value.split('\n').filter((line) => line.length >= SHORTEST_SECRET_LINE);
  for (const part of [value, ...lines]) redactor.add(part.trim(), name);
  if (isUrl(value)) declareUrl(name, value, redactor);
}

/** Most of a whole environment is no secret, so here it takes a telling name or the look of a token. */
function declareInherited(variables: Record<string, string> | undefined, redactor: Redactor): void {
  for (const [name, value] of Object.entries(variables ?? {})) {
    const isLikely = isUrl(value) || (isSecretSetting(name) ? !PLAIN_SETTING.test(value) : TOKEN.test(value));
    if (isLikely) declareVariables({ [name]: value }, redactor);
  }
}

export function isSecretVariable(name: string, value: string): boolean {
  if (isSecretSetting(name)) return !(value.startsWith('/') && existsSync(value));
  return !(isUrl(value) || PLAIN_VARIABLE.test(name) || PATH_START.test(value) || readsAsWords(value));
}

/** Servers take secrets as `--token X`, `--token=X`, `-e TOKEN=X`, `--header "Authorization: X"` and in URLs. */
function declareArguments(args: readonly string[], redactor: Redactor): void {
  for (const [index, arg] of args.entries()) {
    const option = args[index - 1] ?? '';
    const [, name = '', separator, value = ''] = /^([\w-]+)([=:]) ?(.*)$/s.exec(arg) ?? [];
    for (const url of [arg, value].filter(isUrl)) declareUrl('args', url, redactor);
    if (SECRET_OPTION.test(option) && !arg.startsWith('-')) declareVariables({ [option]: arg }, redactor);
    else if (isSecretSetting(name) && separator === ':') declareHeader(name, value, redactor);
    else if (isSecretSetting(name)) declareVariables({ [name]: value }, redactor);
  }
}

function declareApi({ name, spec, headers, query, oauth }: ApiSettings, redactor: Redactor): void {
  if (isUrl(spec)) declareUrl(`${name}.spec`, spec, redactor);
  for (const [key, value] of Object.entries(headers)) {
    declareHeader(key, value, redactor);
    if (key.toLowerCase() !== 'cookie') continue;
    for (const [, cookie = '', text = ''] of value.matchAll(/([^=;\s]+)=([^;]*)/g))
      declareParameter(cookie, text, redactor);
  }
  for (const [key, value] of Object.entries(query)) declareParameter(key, value, redactor);
  if (oauth?.clientSecret) redactor.add(oauth.clientSecret, `${name}.oauth.clientSecret`);
}

function declareParameter(name: string, value: string, redactor: Redactor): void {
  if (isSecretSetting(name) || !readsAsWords(value)) redactor.add(value, name);
}

function declareRemote(owner: string, url: string, headers: Record<string, string>, redactor: Redactor): void {
  declareUrl(`${owner}.url`, url, redactor);
  for (const [name, value] of Object.entries(headers)) declareHeader(name, value, redactor);
}

function declareHeader(name: string, value: string, redactor: Redactor): void {
  if (PLAIN_HEADER.test(name) || (!isSecretSetting(name) && readsAsWords(value))) return;
  // A server that quotes a credential leaves out the scheme before it, and may have decoded it.
  const credential = value.replace(/^[\w-]+ +/, '');
  redactor.add(value, name);
  redactor.add(credential, name);
  if (!/^basic /i.test(value)) return;
  const [user = '', ...password] = Buffer.from(credential, 'base64').toString().split(':');
  redactor.add(password.join(':') || user, name);
}

function declareUrl(name: string, text: string, redactor: Redactor): void {
  const { protocol, username, password, searchParams } = new URL(text);
  // On HTTP, a user name with no password is a token.
  const credential = password || (protocol.startsWith('http') ? username : '');
  redactor.add(credential, name);
  redactor.add(percentDecode(credential), name);
  for (const [key, value] of searchParams) declareParameter(key, value, redactor);
}
