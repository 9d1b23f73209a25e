import { useEffect, useMemo } from 'preact/hooks';
import type { HistoryView } from '../../../src/server/console/shapes/activity.js';
import { setParameters } from '../../address.js';
import { ask, useLoaded } from '../../api.js';

export const FILTERS = ['text', 'tool', 'caller', 'outcome', 'via', 'project', 'script', 'last', 'since', 'until'];

/** Changes filters, and returns to the newest page. */
export const setFilters = (changes: Record<string, string>): void =>
  setParameters({ ...changes, before: '', after: '' });

/** Drops every filter but these. */
export const replaceFilters = (filters: Record<string, string>): void =>
  setFilters({ ...Object.fromEntries(FILTERS.map((name) => [name, ''])), ...filters });

/** What the address asks for, kept up to date. A search that is no longer wanted is stopped. */
export function useHistory(parameters: URLSearchParams): {
  history: (HistoryView & { query: string }) | undefined;
  problem: string | undefined;
  isLoading: boolean;
} {
  const query = String(parameters);
  const search = useMemo(() => new AbortController(), [query]);
  useEffect(() => () => search.abort(), [search]);
  const load = async () => ({ ...(await ask<HistoryView>(`history?${query}`, undefined, search.signal)), query });
  const { value, problem, isLoading } = useLoaded(load, query, true);
  return { history: value, problem, isLoading };
}
