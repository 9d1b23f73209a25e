// MCP Apps: a tool names a page, which the client shows, and which may call tools of that server through the client.
import { isJsonObject, type JsonObject } from '../../core/json.js';

export const APPS = 'io.modelcontextprotocol/ui';
const SETTINGS = { mimeTypes: ['text/html;profile=mcp-app'] };

/** Where `_meta` named a page before `ui.resourceUri`. Servers still write these for older clients. */
const OLDER_PAGE_KEYS = ['ui/resourceUri', 'openai/outputTemplate'];

export type Audience = 'model' | 'app';

export function declaresApps(capabilities: JsonObject | undefined): boolean {
  return isJsonObject(objectOrEmpty(capabilities?.extensions)[APPS]);
}

/** A client's own settings for the extension stay. */
export function withApps(capabilities: JsonObject): JsonObject {
  return { ...capabilities, extensions: { [APPS]: SETTINGS, ...objectOrEmpty(capabilities.extensions) } };
}

export function isVisibleTo(audience: Audience, definition: JsonObject): boolean {
  const { visibility } = uiOf(definition);
  return !Array.isArray(visibility) || visibility.includes(audience);
}

export function visibleOnlyTo<Definition extends JsonObject>(audience: Audience, definition: Definition): Definition {
  const visibility = isVisibleTo(audience, definition) ? [audience] : [];
  return { ...definition, _meta: { ...metaOf(definition), ui: { ...uiOf(definition), visibility } } };
}

/** The URIs under which a tool's definition names its page. */
export function pagesOf(definition: JsonObject): string[] {
  if (!definition._meta) return [];
  const named = [uiOf(definition).resourceUri, ...OLDER_PAGE_KEYS.map((key) => metaOf(definition)[key])];
  return named.filter((uri) => typeof uri === 'string');
}

/** Changes the page that a definition or a result names. One that `change` gives no URI for is left out. */
export function withPages<Holder extends JsonObject>(
  holder: Holder,
  change: (uri: string) => string | undefined,
): Holder {
  if (pagesOf(holder).length === 0) return holder;
  const changed = (fields: JsonObject, keys: readonly string[]): JsonObject =>
    Object.fromEntries(
      Object.entries(fields)
        .map(([key, value]) => [key, keys.includes(key) && typeof value === 'string' ? change(value) : value])
        .filter(([, value]) => value !== undefined),
    );
  const meta = changed(metaOf(holder), OLDER_PAGE_KEYS);
  return { ...holder, _meta: isJsonObject(meta.ui) ? { ...meta, ui: changed(meta.ui, ['resourceUri']) } : meta };
}

const objectOrEmpty = (value: unknown): JsonObject => (isJsonObject(value) ? value : {});
const metaOf = (holder: JsonObject): JsonObject => objectOrEmpty(holder._meta);
const uiOf = (holder: JsonObject): JsonObject => objectOrEmpty(metaOf(holder).ui);
