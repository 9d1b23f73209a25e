import { HttpClient } from '../system/http-client.js';
import type { Diagnostics, Services } from '../system/services.js';
import { openSharedState } from '../system/state/shared-state.js';

export async function openServices(redis: string | undefined, { log, redactor }: Diagnostics): Promise<Services> {
  const state = await openSharedState(redis, log);
  return { log, redactor, state, http: new HttpClient(), workingFolder: process.cwd() };
}
