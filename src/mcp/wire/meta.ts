import { isJsonObject, type JsonObject } from '../../core/json.js';

export function withoutMetaKey({ _meta, ...fields }: JsonObject, key: string): JsonObject {
  const { [key]: _, ...meta } = isJsonObject(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...fields, _meta: meta } : fields;
}
