import type { AuditSettings, ClientSettings, OAuthSettings, ProfileSettings } from '../config/settings.js';
import type { Caller } from '../core/caller.js';
import type { RequestChannel } from '../core/client.js';
import { ToolError } from '../core/errors.js';
import type { Roots } from '../core/roots.js';
import type { Source } from '../core/source.js';
import type { Services } from '../system/services.js';
import type { Authority } from './policy/approve.js';
import type { Profile } from './policy/profile.js';

/** All that a config decides. A reload replaces it whole. */
export interface GatewayConfig extends Authority {
  services: Services;
  sources: readonly Source[];
  profiles: ReadonlyMap<string, Profile>;
  /** The profile of callers that show no credential. */
  localProfile: string;
  /** Where the text of toolpier's own tools is cut, unless a profile says otherwise. */
  outputChars: number;
  startupWaitMs: number;
  clients: readonly ClientSettings[] | undefined;
  oauth: OAuthSettings | undefined;
  audit: AuditSettings | undefined;
  rootsFor(caller: Caller, client: RequestChannel | undefined, profile: ProfileSettings): Promise<Roots>;
}

export function profileOf({ profiles, localProfile }: GatewayConfig, caller: Caller): Profile {
  const name = caller.profile ?? localProfile;
  const profile = profiles.get(name);
  if (profile) return profile;
  throw new ToolError(`Access denied - the profile "${name}" is no longer in the config.`, 'denied');
}
