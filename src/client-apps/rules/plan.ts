// Collects what one client's rules need. Each client's file says what its rules mean, and this decides where they go.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { readTextFile } from '../../config/text-file.js';
import { MAX_ENTRIES } from '../../config/values.js';
import { messageOf } from '../../core/errors.js';
import { canonicalJson, type JsonObject } from '../../core/json.js';
import { problemWithPattern } from '../../system/paths/hide-patterns.js';
import { ConfigFile } from '../files/config-file.js';
import { BUILT_INS } from './built-ins.js';
import { isWithin, itemsOf, type Place, type RuleFile, repositoryOf } from './places.js';
import { noRules, type ProfileRules, withNewItems } from './profiles.js';
import { ServedNames } from './served-names.js';
import type { FileEdit, MovingServer, RulesRequest } from './types.js';
import { isWildcard, matches, mayOverlap } from './wildcards.js';

/** Half of what a list in the config may hold, which leaves room for the user's own. */
const MOST_HIDDEN = MAX_ENTRIES / 2;

export type Verdict = 'allow' | 'ask' | 'deny';

/** A client's rule on one server. `tools` is a name of the server's own, or a pattern over them. */
export interface ToolRule {
  server: MovingServer;
  tools: string;
  verdict: Verdict;
  place: Place;
}

export class RulePlan {
  readonly names: ServedNames;
  readonly staying = new Map<MovingServer, string>();
  readonly account = new Set<string>();
  readonly ownEntry: JsonObject = {};
  readonly edits = new Map<string, FileEdit>();
  /** For callers with no profile, so that a denied tool is denied from the moment that it is imported. */
  readonly defaultRules = noRules();
  readonly clientRules = noRules();
  readonly projectRules = new Map<string, ProfileRules>();
  /** toolpier's tools that the client restricts by name. It would not see that name behind `call_tool` or `run_code`. */
  readonly direct = new Set<string>();
  builtInsOff: string | undefined;

  constructor(readonly request: RulesRequest) {
    this.names = new ServedNames(request);
  }

  /** The projects whose files are read: those of the servers, the working folder's, and any that the client lists. */
  projects(listed: readonly string[] = []): string[] {
    const here = process.cwd();
    const folders = [...this.request.servers.map(({ project }) => project), repositoryOf(here), here, ...listed];
    return [...new Set(folders)].filter(
      (folder): folder is string => folder !== undefined && isAbsolute(folder) && !isWithin(homedir(), folder),
    );
  }

  serversAt({ project }: Place): MovingServer[] {
    const isNear = (own: string): boolean => !project || isWithin(own, project) || isWithin(project, own);
    return this.request.servers.filter((server) => !server.project || isNear(server.project));
  }

  /** Those of the files that exist. */
  read(places: readonly Place[]): RuleFile[] {
    const distinct = places.filter((place, at) => places.findIndex(({ path }) => path === place.path) === at);
    return distinct.flatMap((place) => {
      const content = this.#ifReadable(place, () => ConfigFile.read(place.path));
      return content ? [{ ...place, content }] : [];
    });
  }

  emptyFile(place: Place): RuleFile {
    return { ...place, content: ConfigFile.of(place.path, '') };
  }

  textOf(place: Place): string | undefined {
    return this.#ifReadable(place, () => readTextFile(place.path));
  }

  #ifReadable<Content>(place: Place, read: () => Content): Content | undefined {
    try {
      return existsSync(place.path) ? read() : undefined;
    } catch (error) {
      const reason = `a file that may hold rules cannot be read (${messageOf(error)})`;
      this.keepAll(place, reason);
      this.turnOffBuiltIns(place, reason);
      return undefined;
    }
  }

  /** For a client that keeps some of its switches in a store of its own. */
  sayUnread(title: string): void {
    if (this.request.servers.length > 0)
      this.account.add(
        `Tools that you approved or switched off inside ${title} cannot be read. Set them again there, under toolpier.`,
      );
  }

  keep(server: MovingServer, reason: string): void {
    if (!this.staying.has(server)) this.staying.set(server, reason);
  }

  keepAll(place: Place, reason: string): void {
    for (const server of this.serversAt(place)) this.keep(server, reason);
  }

  /**
   * The names in toolpier that a rewritten rule must hold, which cover no other tool. If there are none, an allow is
   * left behind, and any other rule keeps its server in the client.
   */
  namesFor(rule: ToolRule, options: { hasWildcards: boolean; peers?: readonly MovingServer[] }): string[] {
    const { server, tools, verdict, place } = rule;
    const pattern = this.names.pattern(server, tools);
    const known = this.names.matching(server, tools).map((tool) => this.names.of(server, tool));
    const otherOwner = (name: string): string | undefined => this.names.otherOwner(server, name, options.peers);
    const other = otherOwner(pattern);
    const isWritable = !other && (options.hasWildcards || !isWildcard(pattern));
    const whole = [pattern, ...known.filter((name) => !matches(pattern, name))];
    if (verdict === 'allow') {
      if (server.isLookAlike) return [];
      if (!place.project && this.names.hasNamesake(server)) return this.leaveAllow(rule);
      const names = isWritable ? whole : known.filter((name) => !otherOwner(name));
      return names.length > 0 || (server.tools && !other) ? names : this.leaveAllow(rule);
    }
    const its = `its ${verdict} rule in ${place.path}`;
    if (other) this.keep(server, `${its} would also cover tools of ${other}, as ${pattern}`);
    else if (!isWritable)
      this.keep(server, `${its} is for many tools, which the client cannot say of a part of toolpier`);
    else if (verdict === 'ask' && !server.tools && !this.names.survivesShortening(pattern))
      this.keep(server, `${its} could miss a name that toolpier shortens, and its tools are not known`);
    this.keepDirect(whole);
    return this.staying.has(server) ? [] : whole;
  }

  /** Takes names or patterns in toolpier. A rule on all of it binds `call_tool` and `run_code` as it is. */
  keepDirect(names: readonly string[]): void {
    for (const name of names.map((one) => one.replace(/\(.*/s, ''))) if (!/^\**$/.test(name)) this.direct.add(name);
  }

  leaveAllow({ server, place }: Pick<ToolRule, 'server' | 'place'>): [] {
    this.account.add(
      `Some of what ${place.path} allows "${server.nameInClient}" is not carried over, so you may be asked again.`,
    );
    return [];
  }

  /** Denies in toolpier too. `exceptions` are patterns that other rules open again, for some agent or project. */
  denyInToolpier({ server, tools, place }: Omit<ToolRule, 'verdict'>, exceptions: readonly string[] = []): void {
    const isExcepted = (pattern: string): boolean => exceptions.some((exception) => mayOverlap(exception, pattern));
    const denied = isExcepted(tools) ? this.names.matching(server, tools).filter((tool) => !isExcepted(tool)) : [tools];
    const project = place.project && isWithin(place.project, server.project ?? '/') ? place.project : server.project;
    for (const one of denied) {
      const pattern = this.names.pattern(server, one);
      const other = this.names.otherOwner(server, pattern);
      if (other) this.keep(server, `its deny rule in ${place.path} would also cover tools of ${other}, as ${pattern}`);
      else if (!server.isLookAlike) (project ? this.#rulesOf(project) : this.defaultRules).deny.add(pattern);
      this.denyTwins({ server, tools: one, place });
    }
  }

  /** toolpier may serve the same server under another name, for a client that denied nothing. */
  denyTwins({ server, tools, place }: Omit<ToolRule, 'verdict'>): void {
    for (const twin of this.names.twinsOf(server))
      this.#rulesOf(place.project).deny.add(this.names.pattern(twin, tools));
  }

  /** toolpier may serve a staying server for another client. This client must not reach it there, past its rules. */
  withhold(server: MovingServer): void {
    if (!this.names.isConfigured(server)) return;
    const all = this.names.pattern(server, '*');
    const known = server.tools?.map((tool) => this.names.of(server, tool));
    const denied = known && this.names.otherOwner(server, all) ? known : [all];
    for (const name of denied) this.clientRules.deny.add(name);
    for (const other of this.request.servers)
      if (denied.includes(all) && matches(all, this.names.prefixOf(other)))
        this.keep(other, `its tools' names cannot be told from those of "${server.nameInClient}", which stays`);
  }

  askInToolpier({ server, tools, place }: ToolRule): void {
    this.#rulesOf(place.project ?? server.project).ask.add(this.names.pattern(server, tools));
  }

  /** A rule that covers all of toolpier must not decide otherwise on a server than the client did before. */
  keepForRuleOnToolpier(server: MovingServer, verdict: Verdict, place: Place): void {
    const effect = verdict === 'deny' ? 'which would take its tools away' : 'so its tools would no longer be asked for';
    this.keep(server, `${place.path} ${verdict === 'deny' ? 'denies' : 'allows'} all of toolpier, ${effect}`);
  }

  /** Binds toolpier's own tools, where the client's rules bind its own that do the same. */
  bindBuiltIns(tools: readonly string[], verdict: Verdict, place: Place): void {
    if (!this.request.wantsBuiltIns || verdict === 'allow') return;
    for (const tool of tools) this.#rulesOf(place.project)[verdict].add(tool);
  }

  hide(globs: readonly string[], place: Place): void {
    if (!this.request.wantsBuiltIns) return;
    for (const glob of globs) {
      const { hidePaths } = this.#rulesOf(place.project);
      if (problemWithPattern(glob))
        this.turnOffBuiltIns(place, `the pattern ${glob} from ${place.path} cannot be written in hidePaths`);
      else if (hidePaths.size >= MOST_HIDDEN)
        this.turnOffBuiltIns(place, `${place.path} hides more than ${MOST_HIDDEN} patterns`);
      else hidePaths.add(glob);
    }
  }

  turnOffBuiltIns(place: Place, reason: string): void {
    if (!this.request.wantsBuiltIns) return;
    this.bindBuiltIns(BUILT_INS, 'deny', place);
    if (place.project) this.account.add(`The git and file tools are off in ${place.project}, since ${reason}.`);
    else this.builtInsOff ??= reason;
  }

  set(file: RuleFile, keys: string[], value: unknown): void {
    if (canonicalJson(file.content.at(keys)) !== canonicalJson(value))
      this.edits.set(JSON.stringify([file.path, keys]), { path: file.path, keys, value });
  }

  append(file: RuleFile, keys: string[], items: readonly unknown[]): void {
    const old = this.edits.get(JSON.stringify([file.path, keys]))?.value ?? file.content.at(keys);
    if (items.length > 0) this.set(file, keys, withNewItems(itemsOf(old), items));
  }

  #rulesOf(project: string | undefined): ProfileRules {
    if (!project) return this.clientRules;
    const rules = this.projectRules.get(project) ?? noRules();
    this.projectRules.set(project, rules);
    return rules;
  }
}
