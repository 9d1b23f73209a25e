import { isJsonObject, type JsonObject } from '../core/json.js';
import { APPS } from './extensions/apps.js';
import { SKILLS } from './extensions/skills.js';

/** An extension of the protocol that toolpier knows. No upstream is told of any other, whose messages would be lost. */
interface Extension {
  /** Its key under `capabilities.extensions`. */
  id: string;
  /** The capability that stood for it in a legacy version. */
  legacyCapability?: string;
  /** Whether its methods are relayed. If not, no upstream is told that a client supports it. */
  isRelayed: boolean;
}

const EXTENSIONS: readonly Extension[] = [
  // Each hop has tasks of its own, so toolpier declares them for itself, whatever its client can do.
  { id: 'io.modelcontextprotocol/tasks', legacyCapability: 'tasks', isRelayed: false },
  { id: APPS, isRelayed: true },
  { id: SKILLS, isRelayed: true },
];

/** A client's capabilities as an upstream is told them. */
export function relayable(capabilities: JsonObject): JsonObject {
  const relayed = { ...capabilities };
  const declared = isJsonObject(capabilities.extensions) ? capabilities.extensions : undefined;
  const extensions: JsonObject = {};
  for (const { id, legacyCapability, isRelayed } of EXTENSIONS) {
    if (isRelayed && declared?.[id] !== undefined) extensions[id] = declared[id];
    if (!isRelayed && legacyCapability && legacyCapability in relayed) delete relayed[legacyCapability];
  }
  return declared ? { ...relayed, extensions } : relayed;
}
