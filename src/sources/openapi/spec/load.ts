import { resolve } from 'node:path';
import { waitAtMost } from '../../../core/cancellation.js';
import { deadlineSignal } from '../../../core/deadline.js';
import { messageOf } from '../../../core/errors.js';
import { identity } from '../../../core/identity.js';
import { isJsonObject } from '../../../core/json.js';
import type { Logger } from '../../../core/logger.js';
import { digestOf } from '../../../system/digest.js';
import type { SendHttp } from '../../../system/http-client.js';
import type { StateKind } from '../../../system/state/file-store.js';
import type { SharedState } from '../../../system/state/interfaces.js';
import type { ApiDescription } from '../operation.js';
import { servedAt } from './base-url.js';
import { SpecError } from './errors.js';
import { LIMITS } from './limits.js';
import { LocalOrigin } from './local-origin.js';
import type { Origin } from './origin.js';
import { RemoteOrigin } from './remote-origin.js';
import { compareVersions, type FileVersion } from './versions.js';

export { SpecError };

export interface LoadOptions {
  /** An absolute path, or an http or https URL. */
  readonly spec: string;
  /** The configured one. It decides on operations that have a server of their own. */
  readonly baseUrl?: string | undefined;
  /** Gets each request by itself, also after a redirect, so it can add credentials by origin. */
  readonly send: SendHttp;
  readonly state: Pick<SharedState, 'localStore'>;
  readonly log: Logger;
  /** Also ends a download that goes on after the stored copy was returned. */
  readonly signal: AbortSignal;
  /** Gets the new description, if such a download brings one. */
  readonly onRefreshed?: ((description: ApiDescription) => void) | undefined;
}

interface Stored {
  /** Another release may make other tools of the same files. */
  readonly release: string;
  readonly versions: readonly FileVersion[];
  readonly description: ApiDescription;
}

const STORED_SPECS: StateKind<Stored> = {
  name: 'api-specs',
  version: 1,
  isCache: true,
  isValid: (value): value is Stored =>
    isJsonObject(value) &&
    Array.isArray(value.versions) &&
    isJsonObject(value.description) &&
    Array.isArray(value.description.operations),
};

/** How long a start waits for the host when there is a stored copy. */
const PATIENCE_MS = 1000;

/** Reads a spec, or the stored result if its files are unchanged or its host fails. Throws a SpecError if there is neither. */
export async function loadDescription(options: LoadOptions): Promise<ApiDescription> {
  const { baseUrl, onRefreshed } = options;
  return servedAt(baseUrl, await loadWhole(options, (refreshed) => onRefreshed?.(servedAt(baseUrl, refreshed))));
}

async function loadWhole(options: LoadOptions, onLate: (refreshed: ApiDescription) => void): Promise<ApiDescription> {
  const { spec, state, log, signal } = options;
  const timeLimit = deadlineSignal(LIMITS.downloadMs);
  const origin = originOf(options, AbortSignal.any([signal, timeLimit]));
  const store = state.localStore(STORED_SPECS);
  const key = digestOf(spec);
  const stored = await store.read(key);

  async function refresh(): Promise<ApiDescription> {
    const current = await readUnlessStored(origin, stored).catch((error: unknown) => {
      if (error !== timeLimit.reason) throw error;
      throw new SpecError(`${origin.label} did not arrive within ${LIMITS.downloadMs / 1000} s. Check its host.`);
    });
    if (current !== stored) await store.update(key, () => current);
    return current.description;
  }

  if (!stored || !origin.isRemote) return refresh();
  const refreshing = refresh().catch((error: unknown) => {
    if (!signal.aborted) log.warn(`Using the stored copy of a spec. ${messageOf(error)}`);
    return stored.description;
  });
  const inTime = await Promise.race([refreshing, waitAtMost(PATIENCE_MS, refreshing).then(() => undefined)]);
  if (inTime) return inTime;
  refreshing
    .then((description) => description !== stored.description && !signal.aborted && onLate(description))
    .catch((error: unknown) => log.warn(`A refreshed spec could not be used: ${messageOf(error)}`));
  return stored.description;
}

function originOf({ spec, send }: LoadOptions, signal: AbortSignal): Origin {
  if (!/^https?:\/\//i.test(spec)) return new LocalOrigin(resolve(spec));
  if (!URL.canParse(spec)) throw new SpecError('"spec" is not a valid URL. Check its host and port.');
  return new RemoteOrigin(new URL(spec), send, signal);
}

/** Returns `stored` itself if nothing in it changes. */
async function readUnlessStored(origin: Origin, stored: Stored | undefined): Promise<Stored> {
  const comparison = stored?.release === identity.version ? await compareVersions(origin, stored.versions) : undefined;
  if (stored && comparison?.hasChanged === false) {
    const { versions } = comparison;
    return versions.every(({ stamp }, index) => stamp === stored.versions[index]?.stamp)
      ? stored
      : { ...stored, versions };
  }
  const main = (comparison?.hasChanged && comparison.spec) || (await origin.read(''));
  const [{ readFiles }, { describe }] = await Promise.all([import('./read-files.js'), import('./describe.js')]);
  const { spec, versions } = await readFiles(origin, main);
  return { release: identity.version, versions, description: describe(spec, main.url) };
}
