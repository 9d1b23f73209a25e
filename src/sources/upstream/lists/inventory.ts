import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { EMPTY_INVENTORY, type Inventory } from '../../../core/relay.js';

export interface Definition extends JsonObject {
  name: string;
}

/** All that a server says about itself. */
export interface ServerInventory extends Inventory {
  readonly tools: readonly Definition[];
}

export const EMPTY_SERVER_INVENTORY: ServerInventory = { ...EMPTY_INVENTORY, tools: [] };

/** `key` tells the items of a list apart. `kind` names both its capability and its change notification. */
export const LISTS = {
  tools: { method: 'tools/list', key: 'name', kind: 'tools' },
  prompts: { method: 'prompts/list', key: 'name', kind: 'prompts' },
  resources: { method: 'resources/list', key: 'uri', kind: 'resources' },
  resourceTemplates: { method: 'resources/templates/list', key: 'uriTemplate', kind: 'resources' },
  skills: { method: 'skills/list', key: 'uri', kind: 'resources' },
} as const;

export type ListName = keyof typeof LISTS;

export const LIST_NAMES = Object.keys(LISTS) as ListName[];

export function isServerInventory(value: unknown): value is ServerInventory {
  if (!isJsonObject(value) || !isJsonObject(value.capabilities)) return false;
  return LIST_NAMES.every((list) => {
    const items = list === 'skills' ? (value.skills ?? []) : value[list];
    return Array.isArray(items) && items.every((item) => typeof item?.[LISTS[list].key] === 'string');
  });
}
