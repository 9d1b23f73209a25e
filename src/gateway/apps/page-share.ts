import type { CallContext } from '../../core/call-context.js';
import { declaresApps } from '../../mcp/extensions/apps.js';
import type { CatalogEntry } from '../catalog.js';
import { hasPage, isForModel } from './visibility.js';

/** What of a result goes to a page rather than to the model, and so is never cut. `data` is `structuredContent`. */
export type PageShare = 'all' | 'data';

/** For a call that the client itself made by `calledName`. */
export function pageShareOf(entry: CatalogEntry, calledName: string, { client }: CallContext): PageShare | undefined {
  if (!declaresApps(client?.capabilities)) return undefined;
  const isPublicName = calledName === entry.name || calledName === entry.restName;
  if (!isPublicName || !isForModel(entry)) return 'all';
  return hasPage(entry) ? 'data' : undefined;
}
