// What the config demands of a token that is valid.

import type { JWTPayload } from 'jose';
import type { OAuthSettings } from '../../config/settings.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';

export interface TokenRefusal {
  status: number;
  code?: string;
  message: string;
}

export function shortfallOf(claims: JWTPayload, settings: OAuthSettings): TokenRefusal | undefined {
  const has = (name: string, allowed: readonly unknown[]): boolean =>
    [claimAt(claims, name)].flat().some((value) => allowed.includes(value));
  const [unmet] = Object.entries(settings.claims ?? {}).find(([name, allowed]) => !has(name, allowed)) ?? [];
  if (unmet) return { status: 403, message: `The token's claim "${unmet}" has no value that this server accepts.` };

  const { scopes, roles } = settings;
  if (roles && has('roles', roles)) return undefined;
  // With no scopes to hold instead, `roles` would otherwise keep nobody out.
  if (roles && scopes.length === 0) return { status: 403, message: 'The token has no role that this server accepts.' };
  const granted = [claims.scope, claims.scp].flat().join(' ').split(' ');
  const missing = scopes.filter((scope) => !granted.includes(scope));
  if (missing.length === 0) return undefined;
  return { status: 403, code: 'insufficient_scope', message: `The token lacks the scope ${missing.join(' ')}.` };
}

/** A claim's own name may have dots, as a URL does. */
export function claimAt(claims: JsonObject, name: string): unknown {
  return (
    claims[name] ??
    name.split('.').reduce<unknown>((outer, key) => (isJsonObject(outer) ? outer[key] : undefined), claims)
  );
}
