import type { Logger } from '../core/logger.js';
import { HttpClient } from './http-client.js';
import type { Redactor } from './redactor.js';
import { openSharedState, type SharedState } from './state/shared-state.js';

/** An instance's log and its secrets. They exist before its config is read, which warns and declares secrets. */
export interface Diagnostics {
  readonly log: Logger;
  readonly redactor: Redactor;
}

/** What one toolpier instance owns and hands to its parts, so that two instances in a process share nothing. */
export interface Services extends Diagnostics {
  readonly http: HttpClient;
  /** The state folder, or Redis if the config names one. */
  readonly state: SharedState;
  /** The folder that toolpier was started in. */
  readonly workingFolder: string;
  readonly site: Site;
}

/** Where a browser finds an instance. */
export interface Site {
  /** Undefined while it does not serve HTTP. */
  publicUrl?: string | undefined;
}

export async function openServices(
  redisUrl: string | undefined,
  { log, redactor }: Diagnostics,
  workingFolder: string,
  { redisKey, site = {} }: { redisKey?: string | undefined; site?: Site } = {},
): Promise<Services> {
  return {
    log,
    redactor,
    workingFolder,
    site,
    http: new HttpClient(),
    state: await openSharedState(redisUrl, log, redisKey),
  };
}

export async function closeServices({ http, state }: Services): Promise<void> {
  await Promise.all([http.close(), state.close()]);
}
