// Puts the source of an API together. It is loaded only when the config has one.

import type { ApiSettings } from '../config/settings.js';
import { isHttpUrl } from '../config/values.js';
import type { Source } from '../core/source.js';
import type { CallerVariables } from '../credentials/caller-variables.js';
import type { ApiDescription } from '../sources/openapi/operation.js';
import { baseUrlOf, readApi } from '../sources/openapi/read-api.js';
import { apiSource } from '../sources/openapi/source.js';
import { closeServices, type Diagnostics, openServices, type Services } from '../system/services.js';
import { versionOf } from './file-version.js';

export async function makeApiSource(api: ApiSettings, services: Services, variables: CallerVariables): Promise<Source> {
  if (!api.pin) return apiSource(api, services, variables);
  const { ToolWatch } = await import('../sources/upstream/lists/tool-watch.js');
  return apiSource(api, services, variables, (host, onVerdict) => new ToolWatch(api, services, host, onVerdict));
}

/** Reads an API's spec, with no instance running. */
export async function describeApi(
  api: ApiSettings,
  diagnostics: Diagnostics,
): Promise<{ description: ApiDescription; baseUrl: string | undefined }> {
  const services = await openServices(undefined, diagnostics, process.cwd());
  const done = new AbortController();
  try {
    const description = await readApi(api, services, { signal: done.signal });
    return { description, baseUrl: baseUrlOf(api, description) };
  } finally {
    done.abort();
    await closeServices(services);
  }
}

/** An edited file makes another source of the same entry. */
export function versionOfSpec({ spec }: ApiSettings): string | undefined {
  return isHttpUrl(spec) ? undefined : versionOf(spec);
}
