import { LRUCache } from 'lru-cache';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import { EMPTY_INVENTORY, type Inventory } from '../../core/relay.js';
import type { Source } from '../../core/source.js';
import { fitsTemplate, isListed, isMountedBare, publicUri, untagged } from './uris.js';

export interface Located {
  readonly source: Source;
  readonly ownUri: string;
}

const MOST_LINKS = 10_000;
const MOST_LINK_CHARS = 4 << 20;

/** Maps URIs between their sources and the public. */
export class ResourceMap {
  /** The source, by name, of each link that was handed out with no tag. */
  readonly #linkers = new LRUCache<string, string>({
    max: MOST_LINKS,
    maxSize: MOST_LINK_CHARS,
    sizeCalculation: (_, uri) => uri.length + 1,
  });

  list(
    sources: readonly Source[],
    kind: 'resources' | 'resourceTemplates',
    isShown: (source: Source, uri: string) => boolean,
  ): JsonObject[] {
    const field = kind === 'resources' ? 'uri' : 'uriTemplate';
    const listed = new Map<string, JsonObject>();
    for (const source of sources) {
      for (const item of inventoryOf(source)[kind]) {
        const uri = publicUri(source, String(item[field]));
        if (!listed.has(uri) && isShown(source, uri)) listed.set(uri, { ...item, [field]: uri });
      }
    }
    return [...listed.values()];
  }

  /** A URI with no tag, such as one that a tool mentioned in its text, goes to the first source that claims it. */
  locate(sources: readonly Source[], uri: string): Located | undefined {
    for (const source of sources) {
      const ownUri = source.relay && untagged(source, uri);
      if (ownUri !== undefined) return { source, ownUri };
    }
    const serving = sources.filter(hasResources);
    const bareFirst = [...serving.filter(isMountedBare), ...serving];
    const source =
      bareFirst.find((candidate) => isListed(inventoryOf(candidate), uri)) ??
      serving.find((candidate) => candidate.name === this.#linkers.get(uri)) ??
      bareFirst.find((candidate) => fitsTemplate(inventoryOf(candidate), uri)) ??
      serving.find(isMountedBare);
    return source && { source, ownUri: uri };
  }

  /** Rewrites the URIs in a result of `tools/call`, `prompts/get` or `resources/read`. */
  withPublicUris<Result extends JsonObject>(source: Source, result: Result): Result {
    if (!hasResources(source)) return result;
    const withUri = (holder: unknown): unknown =>
      isJsonObject(holder) && typeof holder.uri === 'string'
        ? { ...holder, uri: this.#handOut(source, holder.uri) }
        : holder;
    const inBlock = (block: unknown): unknown => {
      if (!isJsonObject(block)) return block;
      if (block.type === 'resource_link') return withUri(block);
      return block.type === 'resource' ? { ...block, resource: withUri(block.resource) } : block;
    };
    const inMessage = (message: unknown): unknown =>
      isJsonObject(message) ? { ...message, content: inBlock(message.content) } : message;
    const { content, messages, contents } = result;
    return {
      ...result,
      ...(Array.isArray(content) && { content: content.map(inBlock) }),
      ...(Array.isArray(messages) && { messages: messages.map(inMessage) }),
      ...(Array.isArray(contents) && { contents: contents.map(withUri) }),
    };
  }

  #handOut(source: Source, ownUri: string): string {
    const uri = publicUri(source, ownUri);
    if (uri === ownUri) this.#linkers.set(uri, source.name);
    return uri;
  }
}

const inventoryOf = (source: Source): Inventory => source.relay?.inventory() ?? EMPTY_INVENTORY;
const hasResources = (source: Source): boolean => inventoryOf(source).capabilities.resources !== undefined;
