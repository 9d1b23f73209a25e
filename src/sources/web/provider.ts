import type { SearchSettings } from '../../config/settings.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';

export interface Provider {
  readonly label: string;
  /** What `search.url` replaces. A self-hosted service has none. */
  readonly baseUrl?: string;
  readonly path: string;
  /** No search reaches past the result of this rank. */
  readonly lastRank: number;
  /** Returns at most `num` hits, from the rank `start`. */
  search(search: Search, ask: Ask, settings: SearchSettings): Promise<Found>;
  /** Reads a refusal: the service's own words, if any, and the fix. */
  explain(status: number, reply: unknown): { said?: string; fix?: string | undefined };
}

export interface Search {
  query: string;
  num: number;
  /** From 1. */
  start: number;
}

export interface Found {
  hits: Hit[];
  total?: number;
  /** Why there may be fewer hits than were asked for. */
  note?: string | undefined;
}

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

/** Sends one request to the provider, a POST if it has a body, and returns the reply. */
export type Ask = (request: {
  query?: Record<string, string | number>;
  headers?: Record<string, string>;
  body?: JsonObject;
}) => Promise<JsonObject>;

/** The hits in a provider's list of results, which may be absent. */
export function hitsIn(results: unknown, urlKey: string, snippetKey: string): Hit[] {
  return (Array.isArray(results) ? results : [])
    .map((result) => ({
      title: lineAt(result, 'title'),
      url: lineAt(result, urlKey),
      snippet: lineAt(result, snippetKey),
    }))
    .filter(({ url }) => url !== '');
}

export function valueAt(reply: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), reply);
}

/** The text under `keys`, or nothing. On one line, so that a page's text cannot pass for another result. */
export function lineAt(reply: unknown, ...keys: string[]): string {
  const value = valueAt(reply, ...keys);
  return typeof value === 'string' ? value.replace(/\s+/g, ' ').trim() : '';
}
