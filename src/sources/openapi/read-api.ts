import type { ApiSettings } from '../../config/settings.js';
import { isHttpUrl } from '../../config/values.js';
import type { Services } from '../../system/services.js';
import { sendForSpec } from './credentials.js';
import type { ApiDescription } from './operation.js';
import { type LoadOptions, loadDescription } from './spec/load.js';

export function readApi(
  api: ApiSettings,
  services: Services,
  options: Pick<LoadOptions, 'signal' | 'onRefreshed'>,
): Promise<ApiDescription> {
  const { spec, baseUrl } = api;
  const { state, log } = services;
  return loadDescription({ spec, baseUrl, send: sendForSpec(api, services), state, log, ...options });
}

/** Undefined if the entry has none, and the spec does not give a whole one. */
export function baseUrlOf({ baseUrl, spec }: ApiSettings, { serverUrl = '/' }: ApiDescription): string | undefined {
  if (baseUrl !== undefined) return baseUrl;
  const specUrl = isHttpUrl(spec) ? spec : undefined;
  if (serverUrl.includes('{') || !URL.canParse(serverUrl, specUrl)) return undefined;
  const { origin, pathname } = new URL(serverUrl, specUrl);
  return isHttpUrl(origin) ? origin + pathname.replace(/\/$/, '') : undefined;
}
