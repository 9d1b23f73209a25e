import { isJsonObject, type JsonObject } from '../../../core/json.js';
import type { Operation, Parameter } from '../operation.js';

export function schemaOfArgument({ inputSchema: { properties } }: Operation, { argument }: Parameter): JsonObject {
  const schema = isJsonObject(properties) ? properties[argument] : undefined;
  return isJsonObject(schema) ? schema : {};
}

export const hasType = (schema: unknown, ...types: string[]): boolean =>
  isJsonObject(schema) && [schema.type].flat().some((type) => types.includes(String(type)));
