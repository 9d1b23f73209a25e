import { isVisibleTo, pagesOf } from '../../mcp/extensions/apps.js';
import type { CatalogEntry } from '../catalog.js';

/** Whether a model may see and call the tool. Whatever finds or calls tools for a model asks this. */
export function isForModel({ definition }: CatalogEntry): boolean {
  return isVisibleTo('model', definition);
}

export function isForPages({ definition }: CatalogEntry): boolean {
  return isVisibleTo('app', definition);
}

export function hasPage({ definition }: CatalogEntry): boolean {
  return pagesOf(definition).length > 0;
}
