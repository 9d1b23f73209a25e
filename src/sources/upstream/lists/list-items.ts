import { isSpecType } from '@modelcontextprotocol/client';
import { RpcError } from '../../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Logger } from '../../../core/logger.js';
import { rounded } from '../../../core/numbers.js';
import type { ServerConnection } from '../../../mcp/client/connection.js';
import { hasUsableHeaderMarks } from '../../../mcp/wire/parameter-headers.js';
import { METHOD_NOT_FOUND } from '../../../mcp/wire/protocol.js';
import { LISTS, type ListName } from './inventory.js';

const MAX_PAGES = 1000;
const MAX_ITEMS = 20_000;
const MAX_LIST_CHARS = 64 << 20;
const MAX_NESTING = 100;

const IS_WELL_FORMED: Record<Exclude<ListName, 'skills'>, (fields: JsonObject) => boolean> = {
  // The input schema is the gateway's to repair.
  tools: (fields) => isSpecType.Tool({ name: '', ...fields, inputSchema: { type: 'object' } }),
  prompts: (fields) => isSpecType.Prompt({ name: '', ...fields }),
  resources: (fields) => isSpecType.Resource({ name: '', uri: '', ...fields }),
  resourceTemplates: (fields) => isSpecType.ResourceTemplate({ name: '', uriTemplate: '', ...fields }),
};

/** One of a server's lists, from all its pages. Of two items with one name or URI, the first counts, and so does the shortest `ttlMs`. */
export async function listItems(
  connection: ServerConnection,
  list: ListName,
  server: string,
  timeoutMs: number,
  log: Logger,
): Promise<{ items: JsonObject[]; ttlMs: number | undefined }> {
  const { method, key } = LISTS[list];
  const items = new Map<unknown, JsonObject>();
  const cursors = new Set<string>();
  let unusable = 0;
  let chars = 0;
  let ttlMs: number | undefined;
  for (let params: JsonObject = {}; ; ) {
    const result = await connection.send({ method, params, timeoutMs }).catch(noSuchList);
    const { [list]: page, nextCursor: cursor } = result;
    if (typeof result.ttlMs === 'number') ttlMs = Math.min(ttlMs ?? Infinity, Math.max(0, result.ttlMs));
    for (const item of Array.isArray(page) ? page : []) {
      if (!isUsable(item, key)) unusable++;
      else if (list === 'tools' && connection.mirrorsHeaders && !hasUsableHeaderMarks(item.inputSchema))
        log.warn(
          `Server "${server}": left out the tool ${JSON.stringify(item.name)}, whose "x-mcp-header" is not valid.`,
        );
      else if (!items.has(item[key])) {
        items.set(
          item[key],
          list === 'skills' ? item : { name: item[key], ...withoutMalformedFields(item, IS_WELL_FORMED[list]) },
        );
        chars += JSON.stringify(item).length;
      }
    }
    const isLast = typeof cursor !== 'string' || cursors.has(cursor);
    if (items.size > MAX_ITEMS || (!isLast && (cursors.size + 1 === MAX_PAGES || chars > MAX_LIST_CHARS))) {
      const limits = `${MAX_ITEMS} ${list}, ${MAX_PAGES} pages or ${MAX_LIST_CHARS >> 20} MiB`;
      log.warn(`Server "${server}" lists over ${limits}. The rest are left out.`);
      break;
    }
    if (isLast) break;
    cursors.add(cursor);
    params = { cursor };
  }
  if (unusable > 0) {
    log.warn(
      `Server "${server}": left out ${unusable} of its ${list}, which have no ${key} or have over ${MAX_NESTING} nested levels.`,
    );
  }
  return { items: [...items.values()].slice(0, MAX_ITEMS), ttlMs };
}

function noSuchList(error: unknown): JsonObject {
  if (error instanceof RpcError && error.code === METHOD_NOT_FOUND) return {};
  throw error;
}

function isUsable(item: unknown, key: string): item is JsonObject {
  return isJsonObject(item) && typeof item[key] === 'string' && item[key] !== '' && nestsWithin(item, MAX_NESTING);
}

function nestsWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => nestsWithin(inner, levels - 1));
}

/** Clients refuse a whole list over one `"description": null`. */
function withoutMalformedFields(item: JsonObject, passes: (fields: JsonObject) => boolean): JsonObject {
  if (passes(rounded(item))) return item;
  return Object.fromEntries(Object.entries(item).filter(([field, value]) => passes({ [field]: rounded(value) })));
}
