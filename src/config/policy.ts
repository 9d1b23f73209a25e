// The keys that decide who may do what, read into settings.

import { isJsonObject } from '../core/json.js';
import type { Logger } from '../core/logger.js';
import { didYouMean } from '../core/nearest.js';
import { ruleSchemaProblem } from '../system/json-schema.js';
import type { Document } from './document.js';
import { type EntryContext, pathOf, rootOf } from './entries.js';
import type { ProfileEntry } from './policy-schema.js';
import type { CheckedConfig } from './schema.js';
import {
  type AuditSettings,
  type ClientSettings,
  defaultAudit,
  type OAuthSettings,
  type ProfileSettings,
  type Settings,
} from './settings.js';
import { ProblemList } from './validate.js';
import { isHttpUrl } from './values.js';
import { EntryError, fillRequired } from './variables.js';

const SHORTEST_GOOD_TOKEN = 16;

type PolicySettings = Pick<Settings, 'clients' | 'oauth' | 'profiles' | 'audit' | 'redis' | 'redisKey'>;

/** An error here stops toolpier. The exception is a client's unset token, which locks out only that client. */
export function policySettings(config: CheckedConfig, document: Document, { base, log }: EntryContext): PolicySettings {
  const problems = new ProblemList(document);
  const profiles = new Map<string, ProfileSettings>([['default', {}]]);
  for (const [name, { roots, ...rules }] of Object.entries(config.profiles ?? {}))
    profiles.set(name, {
      ...rules,
      roots: problems.at(['profiles', name, 'roots'], () => roots?.map((root) => rootOf(root, base))),
    });
  for (const [name, profile] of Object.entries(config.profiles ?? {})) checkRuleSchemas(name, profile, problems);

  const owners = new Map<string, string>();
  const clientOf = (name: string, written: string, profile: string): ClientSettings[] => {
    if (!profiles.has(profile))
      throw new EntryError(`there is no profile "${profile}".${didYouMean(profile, profiles.keys())}`);
    const token = tokenOf(name, written, log);
    if (token === undefined) return [];
    if (owners.has(token))
      throw new EntryError(`has the same token as "${owners.get(token)}". Give each client its own.`);
    owners.set(token, name);
    return [{ name, token, profile }];
  };
  const { clients, oauth, audit, redis, redisKey } = config;
  const policy: PolicySettings = {
    profiles,
    clients:
      clients &&
      Object.entries(clients).flatMap(
        ([name, { token, profile = 'default' }]) =>
          problems.at(['clients', name], () => clientOf(name, token, profile)) ?? [],
      ),
    oauth: oauth && problems.at(['oauth'], () => callersOAuth(oauth)),
    audit: problems.at(['audit'], () => auditSettings(audit, base)),
    redis: redis && problems.at(['redis'], () => redisUrl(redis)),
    redisKey: redis && redisKey && problems.at(['redisKey'], () => redisKeyOf(redisKey)),
  };
  problems.throwIfAny();
  return policy;
}

/** A misspelt keyword would make a schema match every value. */
function checkRuleSchemas(name: string, profile: ProfileEntry, problems: ProblemList): void {
  for (const key of ['deny', 'ask'] as const) {
    for (const [index, rule] of (profile[key] ?? []).entries()) {
      if (typeof rule === 'string') continue;
      const kind = rule.when ? 'when' : 'unless';
      for (const [argument, expected] of Object.entries(rule[kind] ?? {})) {
        const problem = isJsonObject(expected) && ruleSchemaProblem(expected);
        if (!problem) continue;
        problems.at(['profiles', name, key, index, kind, argument, ...problem.path], () => {
          throw new EntryError(problem.message);
        });
      }
    }
  }
}

function callersOAuth(oauth: NonNullable<CheckedConfig['oauth']>): OAuthSettings {
  const { style = 'standard', url, clientId, clientSecret } = oauth.introspection ?? {};
  if (style !== 'standard' && Object.keys(oauth.claims ?? {}).length === 0 && !oauth.profileClaim)
    throw new EntryError(`Anybody with a ${style} account could get a token. Say who may come with "claims".`);
  if (style === 'github' && !(clientId && clientSecret))
    throw new EntryError('introspection: GitHub needs "clientId" and "clientSecret".');
  return {
    issuer: secureUrl(oauth.issuer, 'issuer'),
    audience: fillRequired(oauth.audience, 'audience'),
    jwksUri: oauth.jwksUri && secureUrl(oauth.jwksUri, 'jwksUri'),
    profileClaim: oauth.profileClaim,
    scopes: oauth.scopes ?? [],
    advertisedScopes: oauth.advertisedScopes?.map((scope) => fillRequired(scope, 'advertisedScopes')),
    roles: oauth.roles,
    claims:
      oauth.claims &&
      Object.fromEntries(
        Object.entries(oauth.claims).map(([name, allowed]) => [name, [allowed].flat().map(filledClaim)]),
      ),
    tokenIssuers: oauth.tokenIssuers?.map((issuer) => fillRequired(issuer, 'tokenIssuers')),
    resource: oauth.resource && secureUrl(oauth.resource, 'resource'),
    introspection:
      url === undefined
        ? undefined
        : {
            style,
            url: secureUrl(url, 'introspection.url'),
            clientId: clientId && fillRequired(clientId, 'introspection.clientId').trim(),
            clientSecret: clientSecret && fillRequired(clientSecret, 'introspection.clientSecret').trim(),
          },
  };
}

const filledClaim = (value: string | number | boolean): string | number | boolean =>
  typeof value === 'string' ? fillRequired(value, 'claims') : value;

function auditSettings(audit: CheckedConfig['audit'], base: string): AuditSettings | undefined {
  if (typeof audit !== 'object') return audit === false ? undefined : defaultAudit();
  const { file, ...others } = audit;
  return { ...defaultAudit(), ...others, ...(file && { file: pathOf(file, 'file', base) }) };
}

function tokenOf(name: string, written: string, log: Logger): string | undefined {
  try {
    const token = fillRequired(written, 'token').trim();
    if (!/^[!-~]+$/.test(token)) throw new EntryError('Its token holds a space or a character outside ASCII.');
    if (token.length < SHORTEST_GOOD_TOKEN)
      log.warn(
        `The token of the client "${name}" is easy to guess. Give it ${SHORTEST_GOOD_TOKEN} random characters or more.`,
      );
    return token;
  } catch (error) {
    if (!(error instanceof EntryError)) throw error;
    log.warn(`The client "${name}" cannot connect: ${error.message}`);
    return undefined;
  }
}

function secureUrl(written: string, key: string): string {
  const url = fillRequired(written, key).trim();
  if (isHttpUrl(url) && /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url)) return url;
  throw new EntryError(`${key}: expected an https:// URL. Plain http:// is accepted only on loopback.`);
}

function redisUrl(written: string): string {
  const url = fillRequired(written, 'The value').trim();
  if (!/^rediss?:\/\/[^/?#]+(\/\d*)?(\?[^#@]*)?$/.test(url) || !URL.canParse(url) || !isPercentEncoded(url))
    throw new EntryError(
      'expected a URL such as redis://:PASSWORD@127.0.0.1:6379/0. In the password, write % / ? # as %25 %2F %3F %23.',
    );
  return url;
}

function redisKeyOf(written: string): string {
  const key = fillRequired(written, 'The value').trim();
  if (key.length >= SHORTEST_GOOD_TOKEN) return key;
  throw new EntryError(
    `expected ${SHORTEST_GOOD_TOKEN} characters or more. "openssl rand -base64 32" makes a good key.`,
  );
}

function isPercentEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}
