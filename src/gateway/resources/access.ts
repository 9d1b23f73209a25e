import type { Caller } from '../../core/caller.js';
import { INVALID_PARAMS, RpcError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';
import type { Source } from '../../core/source.js';
import { RESOURCE_NOT_FOUND } from '../../mcp/wire/protocol.js';
import type { CatalogView } from '../catalog-view.js';
import type { Decision, Profile } from '../policy/profile.js';
import type { SourceManager } from '../source-manager.js';
import { withoutHiddenBlocks, withoutHiddenCompletions, withoutHiddenContents } from './hidden.js';
import type { Located, ResourceMap } from './resource-map.js';
import { hasUri, withoutHiddenFiles } from './skills.js';
import { isMountedBare, plainPageUri, publicUri } from './uris.js';

/** Which resource a caller's URI means, and which resources that caller gets to see in a result. */
export class ResourceAccess {
  constructor(
    private readonly sources: SourceManager,
    private readonly view: CatalogView,
    private readonly map: ResourceMap,
  ) {}

  /** Waits for the servers that could have the URI, and for the one that has it. */
  async locate(uri: string, caller: Caller): Promise<Located> {
    const { all } = this.sources;
    const locate = (): Located | undefined => this.locateNow(uri, caller);
    // Any URI may be that of a server with no prefix, which is waited for however long it takes to start.
    let located =
      locate() ??
      (await this.sources.awaitLists(caller, 'resources').then(locate)) ??
      (await this.sources.start(all.filter(isMountedBare)).then(locate));
    if (located) await this.sources.start([located.source]);
    const personal = located?.source.origin ?? located?.source;
    if (personal?.byCaller) {
      await personal.byCaller.open(caller.name, 'resources');
      located = locate();
    }
    // A reload may have replaced the source meanwhile.
    if (this.sources.all !== all) return this.locate(uri, caller);
    if (!located) throw new RpcError(RESOURCE_NOT_FOUND, 'Resource not found: no server has that URI.', { uri });
    return located;
  }

  /** Of several servers that claim a URI, one where the caller may read it goes first, as in its list. */
  locateNow(uri: string, caller: Caller): Located | undefined {
    const { all } = this.sources.of(caller);
    const first = this.map.locate(all, uri, caller.name);
    if (!first || first.ownUri !== uri || this.mayRead(first, caller)) return first;
    const open = all.filter((source) => this.mayRead({ source, ownUri: uri }, caller));
    return this.map.locate(open, uri, caller.name) ?? first;
  }

  /** Rules see the public URI, however the caller spelt it. */
  decide({ source, ownUri }: Located, profile: Profile): Decision {
    return this.view.decide(profile, 'resources', publicUri(source, ownUri), source);
  }

  mayRead(located: Located, caller: Caller): boolean {
    return this.view.hasProfile(caller) && this.decide(located, this.view.profileOf(caller)).verdict !== 'deny';
  }

  /** For the result of a read or a completion, whose request had these `params`. */
  withoutDenied(result: JsonObject, { source, ownUri }: Located, params: JsonObject, caller: Caller): JsonObject {
    const profile = this.view.profileOf(caller);
    if (!profile.hasRulesOn('resources')) return result;
    const completed = withoutHiddenCompletions(result, ownUri, params, hiddenBy(profile, source));
    return withoutHiddenContents(completed, (uri) => !this.mayRead({ source, ownUri: uri }, caller));
  }

  /** The result of `skills/get`, with public URIs and without the files that the caller may not read. */
  withShownSkill(result: JsonObject, { source }: Located, caller: Caller): JsonObject {
    const { skill } = result;
    const isHidden = (ownUri: string): boolean => !this.mayRead({ source, ownUri }, caller);
    if (!isJsonObject(skill) || typeof skill.uri !== 'string' || isHidden(skill.uri))
      throw new RpcError(INVALID_PARAMS, 'That URI leads to no skill that you may read.');
    return { ...result, skill: this.map.withPublicSkill(source, withoutHiddenFiles(skill, isHidden), caller.name) };
  }

  /** The same for the result of `resources/directory/read`. */
  withShownChildren(result: JsonObject, { source }: Located, caller: Caller): JsonObject {
    const children = [result.resources]
      .flat()
      .filter(hasUri)
      .filter(({ uri }) => this.mayRead({ source, ownUri: uri }, caller));
    return { ...result, resources: children.map((child) => this.map.withPublicSkill(source, child, caller.name)) };
  }

  /** Any result as this caller gets it, with public URIs. `asked` is the name or URI in the request. */
  handOut(source: Source, result: JsonObject, caller: Caller, profile: Profile, asked?: string): JsonObject {
    if (!source.relay) return result;
    let shown = profile.hasRulesOn('resources') ? withoutHiddenBlocks(result, hiddenBy(profile, source)) : result;
    // The server cannot know that the callers here, who have tokens, may have different rights.
    if (shown.cacheScope !== undefined && (caller.profile !== undefined || source.origin))
      shown = { ...shown, cacheScope: 'private' };
    return this.map.withPublicUris(source, shown, caller.name, asked);
  }
}

function hiddenBy(profile: Profile, source: Source): (ownUri: string) => boolean {
  return (ownUri) => {
    const uri = publicUri(source, ownUri);
    return profile.hidesUri(uri) || (plainPageUri(source, uri) === ownUri && profile.hidesUri(ownUri));
  };
}
