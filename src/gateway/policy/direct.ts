import type { CatalogEntry } from '../catalog.js';

/** Tells the model before it writes a script that would fail halfway. */
export function markedDirect(entry: CatalogEntry): CatalogEntry {
  const description = `A script cannot call this tool, so call it by its own name. ${entry.definition.description ?? ''}`;
  return { ...entry, definition: { ...entry.definition, description } };
}
