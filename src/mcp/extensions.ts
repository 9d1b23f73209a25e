import { isJsonObject, type JsonObject } from '../core/json.js';

/** An extension of the protocol that toolpier has to know about. Any other passes through in the capabilities. */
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
];

/** A client's capabilities as an upstream is told them. */
export function relayable(capabilities: JsonObject): JsonObject {
  const relayed = { ...capabilities };
  const extensions = isJsonObject(capabilities.extensions) ? { ...capabilities.extensions } : undefined;
  for (const { id, legacyCapability, isRelayed } of EXTENSIONS) {
    if (isRelayed) continue;
    if (legacyCapability && legacyCapability in relayed) delete relayed[legacyCapability];
    delete extensions?.[id];
  }
  return extensions ? { ...relayed, extensions } : relayed;
}
