import { isJsonObject, type JsonObject } from '../../core/json.js';
import { OwnedCache } from '../../core/owned-cache.js';
import { EMPTY_INVENTORY, type Inventory } from '../../core/relay.js';
import type { Source } from '../../core/source.js';
import { withPages } from '../../mcp/extensions/apps.js';
import { isInSkill, withSkillUris } from './skills.js';
import { fitsTemplate, isListed, isMountedBare, isPageOf, plainPageUri, publicUri, untagged } from './uris.js';

export interface Located {
  readonly source: Source;
  readonly ownUri: string;
}

const LINK_LIMITS = { ofOneCaller: { entries: 10_000, size: 4 << 20 }, inAll: { entries: 200_000, size: 64 << 20 } };
/** While there is no room, links expire, since callers that have left must not hold it for good. */
const CROWDED_IDLE_MS = 60 * 60_000;

/** Maps URIs between their sources and the public. */
export class ResourceMap {
  /** The source, by name, of each link that a caller was handed with no tag. */
  readonly #linkers = new OwnedCache<string>(LINK_LIMITS);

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
  locate(sources: readonly Source[], uri: string, caller: string): Located | undefined {
    for (const source of sources) {
      const ownUri = source.relay && untagged(source, uri);
      if (ownUri !== undefined) return { source, ownUri };
    }
    const serving = sources.filter(hasResources);
    const bareFirst = [...serving.filter(isMountedBare), ...serving];
    const source =
      bareFirst.find((candidate) => isListed(inventoryOf(candidate), uri) || isPageOf(candidate, uri)) ??
      serving.find((candidate) => candidate.name === this.#linkers.get(caller, uri)) ??
      bareFirst.find((candidate) => isInSkill(candidate, uri)) ??
      bareFirst.find((candidate) => fitsTemplate(inventoryOf(candidate), uri)) ??
      serving.find(isMountedBare);
    return source && { source, ownUri: uri };
  }

  /** Rewrites the URIs in a result of `tools/call`, `prompts/get` or `resources/read`, which asked for `asked`. */
  withPublicUris<Result extends JsonObject>(source: Source, own: Result, caller: string, asked?: string): Result {
    const result = withPages(own, (uri) => publicUri(source, uri));
    if (!hasResources(source)) return result;
    const withUri = (holder: unknown): unknown =>
      isJsonObject(holder) && typeof holder.uri === 'string'
        ? { ...holder, uri: this.#handOut(source, holder.uri, caller) }
        : holder;
    const inBlock = (block: unknown): unknown => {
      if (!isJsonObject(block)) return block;
      if (block.type === 'resource_link') return withUri(block);
      return block.type === 'resource' ? { ...block, resource: withUri(block.resource) } : block;
    };
    const inMessage = (message: unknown): unknown =>
      isJsonObject(message) ? { ...message, content: inBlock(message.content) } : message;
    // A page has two URIs, and comes back under the one that it was read by.
    const page = asked?.startsWith('ui://') ? (plainPageUri(source, asked) ?? asked) : undefined;
    const inContents = (item: unknown): unknown =>
      page && isJsonObject(item) && item.uri === page ? { ...item, uri: asked } : withUri(item);
    const { content, messages, contents } = result;
    return {
      ...result,
      ...(Array.isArray(content) && { content: content.map(inBlock) }),
      ...(Array.isArray(messages) && { messages: messages.map(inMessage) }),
      ...(Array.isArray(contents) && { contents: contents.map(inContents) }),
    };
  }

  /** Rewrites the URIs of a skill's entry, or of one file. */
  withPublicSkill(source: Source, skill: JsonObject, caller: string): JsonObject {
    return withSkillUris(skill, (ownUri) => this.#handOut(source, ownUri, caller));
  }

  #handOut(source: Source, ownUri: string, caller: string): string {
    const uri = publicUri(source, ownUri);
    const remember = (): boolean => this.#linkers.set(caller, uri, source.name, uri.length);
    if (uri !== ownUri || uri.length > LINK_LIMITS.ofOneCaller.size || remember()) return uri;
    this.#linkers.dropUnusedFor(CROWDED_IDLE_MS);
    remember();
    return uri;
  }
}

const inventoryOf = (source: Source): Inventory => source.relay?.inventory() ?? EMPTY_INVENTORY;
const hasResources = (source: Source): boolean => inventoryOf(source).capabilities.resources !== undefined;
