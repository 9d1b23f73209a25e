import type { AuditSettings } from '../config/settings.js';
import type { CallContext } from '../core/call-context.js';
import type { Principal } from '../core/caller.js';
import { ToolError } from '../core/errors.js';
import type { Roots } from '../core/roots.js';
import type { Source } from '../core/source.js';
import type { Services } from '../system/services.js';
import type { OverridesBySource } from './overrides/overridden-tool.js';
import type { Profile } from './policy/profile.js';

/** The projects that apply. */
export interface ActiveProjects {
  folders: readonly string[];
  /** The project that a source of this name belongs to, or else the innermost. */
  of(source: string | undefined): string | undefined;
}

/** What the gateway is made from. A reload replaces it whole. */
export interface GatewayConfig {
  services: Services;
  sources: readonly Source[];
  overrides?: OverridesBySource | undefined;
  profiles: ReadonlyMap<string, Profile>;
  /** The profile of callers that show no credential. */
  localProfile: string;
  /** Where the text of toolpier's own tools is cut, unless a profile says otherwise. */
  outputChars: number;
  startupWaitMs: number;
  audit: AuditSettings | undefined;
  configFile: string | undefined;
  projects?: ActiveProjects | undefined;
  /** As `git`, `fs` or `wrap`, toolpier takes another server's place, and does not introduce itself. */
  isStandIn?: boolean;
  rootsFor(context: CallContext, profile: Pick<Profile, 'settings'>): Promise<Roots>;
}

export function profileOf({ profiles, localProfile }: GatewayConfig, principal: Principal): Profile {
  const name = principal.profile ?? localProfile;
  const profile = profiles.get(name);
  if (profile) return profile;
  throw new ToolError(`Access denied - the profile "${name}" is no longer in the config.`, 'denied');
}
