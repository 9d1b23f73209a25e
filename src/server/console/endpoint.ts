import type { Admin } from '../../app/admin.js';
import type { App } from '../../app/app.js';
import { type ServerOrApi, serversAndApis } from '../../config/settings.js';
import type { Caller } from '../../core/caller.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Source } from '../../core/source.js';
import { type Exchange, HttpError } from '../http/exchange.js';
import type { LoginAttempts } from './login-attempts.js';

/** What the console's endpoints work with. */
export interface ConsoleContext {
  readonly app: App;
  readonly admin: Admin;
  /** The caller that the page's own calls are made as. */
  readonly caller: Caller;
  /** The address that toolpier listens on. */
  readonly base: string;
  readonly loginAttempts: LoginAttempts;
}

/** Its result is sent as JSON. The types of the results are in `shapes/`, the only part of the server that the page imports. */
export type Endpoint = (exchange: Exchange) => unknown;

export async function bodyOf(exchange: Exchange): Promise<JsonObject> {
  const body = await exchange.readJson();
  if (!isJsonObject(body)) throw new HttpError(400, 'The body must be a JSON object.');
  return body;
}

export function serverNamed(app: App, name: unknown): ServerOrApi {
  const server = serversAndApis(app.settings).find((candidate) => candidate.name === name);
  if (!server) throw new HttpError(404, 'The config has no such server now.');
  return server;
}

/** A server may have the name of a built-in source, and then comes after it. */
export function sourceOf(app: App, server: ServerOrApi): Source | undefined {
  return app.gateway.sources.findLast(({ name }) => name === server.name);
}
