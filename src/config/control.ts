// The keys that decide who may do what, read into settings.

import { didYouMean } from '../core/nearest.js';
import { log } from '../system/log.js';
import { addSecret } from '../system/redactor.js';
import type { Document, Fault, KeyPath } from './document.js';
import { faultsError } from './document.js';
import { pathOf } from './entries.js';
import type { CheckedConfig } from './schema.js';
import { hideInUrl } from './secret-values.js';
import type { ClientSettings, ProfileSettings, RootSettings, Settings } from './settings.js';
import { defaultAudit } from './settings.js';
import { isHttpUrl } from './values.js';
import { EntryProblem, fillRequired } from './variables.js';

const SHORTEST_GOOD_TOKEN = 16;

type Control = Pick<Settings, 'clients' | 'oauth' | 'profiles' | 'audit' | 'redis'>;

/** A fault here stops toolpier, but for one client's unset token: that locks only this client out. */
export function controlSettings(
  config: CheckedConfig,
  document: Document,
  { base, rootOf }: { base: string; rootOf(root: NonNullable<CheckedConfig['roots']>[number]): RootSettings },
): Control {
  const faults: Fault[] = [];
  const at = <Value>(path: KeyPath, make: () => Value): Value | undefined => {
    try {
      return make();
    } catch (error) {
      if (!(error instanceof EntryProblem)) throw error;
      faults.push({ path, message: error.message });
      return undefined;
    }
  };
  const profiles = new Map<string, ProfileSettings>([['default', {}]]);
  for (const [name, { roots, ...rules }] of Object.entries(config.profiles ?? {}))
    profiles.set(name, { ...rules, roots: at(['profiles', name, 'roots'], () => roots?.map(rootOf)) });

  const owners = new Map<string, string>();
  const clientOf = (name: string, written: string, profile: string): ClientSettings[] => {
    if (!profiles.has(profile))
      throw new EntryProblem(`there is no profile "${profile}".${didYouMean(profile, profiles.keys())}`);
    const token = tokenOf(name, written);
    if (token === undefined) return [];
    if (owners.has(token))
      throw new EntryProblem(`has the same token as "${owners.get(token)}". Give each client its own.`);
    owners.set(token, name);
    return [{ name, token, profile }];
  };
  const { clients, oauth, audit, redis } = config;
  const control: Control = {
    profiles,
    clients:
      clients &&
      Object.entries(clients).flatMap(
        ([name, { token, profile = 'default' }]) => at(['clients', name], () => clientOf(name, token, profile)) ?? [],
      ),
    oauth:
      oauth &&
      at(['oauth'], () => ({
        issuer: secureUrl(oauth.issuer, 'issuer'),
        audience: fillRequired(oauth.audience, 'audience'),
        jwksUri: oauth.jwksUri && secureUrl(oauth.jwksUri, 'jwksUri'),
        profileClaim: oauth.profileClaim,
        scopes: oauth.scopes ?? [],
      })),
    audit:
      audit === false
        ? undefined
        : at(['audit'], () => {
            const { file, ...others } = typeof audit === 'object' ? audit : { file: undefined };
            return { ...defaultAudit(), ...others, ...(file && { file: pathOf(file, 'file', base) }) };
          }),
    redis: redis && at(['redis'], () => redisUrl(redis)),
  };
  if (faults.length > 0) throw faultsError(document, faults);
  return control;
}

function tokenOf(name: string, written: string): string | undefined {
  try {
    const token = fillRequired(written, 'token').trim();
    if (!/^[!-~]+$/.test(token)) throw new EntryProblem('Its token holds a space or a character outside ASCII.');
    if (token.length < SHORTEST_GOOD_TOKEN)
      log.warn(
        `The token of the client "${name}" is easy to guess. Give it ${SHORTEST_GOOD_TOKEN} random characters or more.`,
      );
    addSecret(token);
    return token;
  } catch (error) {
    if (!(error instanceof EntryProblem)) throw error;
    log.warn(`The client "${name}" cannot connect: ${error.message}`);
    return undefined;
  }
}

function secureUrl(written: string, key: string): string {
  const url = fillRequired(written, key).trim();
  if (isHttpUrl(url) && /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url)) return url;
  throw new EntryProblem(`${key}: expected an https:// URL. Plain http:// is taken on loopback only.`);
}

function redisUrl(written: string): string {
  const url = fillRequired(written, 'It').trim();
  if (!/^rediss?:\/\/[^/?#]+(\/\d*)?(\?[^#@]*)?$/.test(url) || !URL.canParse(url) || !isPercentEncoded(url))
    throw new EntryProblem(
      'expected a URL such as redis://:PASSWORD@127.0.0.1:6379/0. In the password, write % / ? # as %25 %2F %3F %23.',
    );
  hideInUrl(url);
  return url;
}

function isPercentEncoded(text: string): boolean {
  try {
    decodeURIComponent(text);
    return true;
  } catch {
    return false;
  }
}
