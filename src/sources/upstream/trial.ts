// One start of a server, to store its lists and to see what they depend on.

import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { ServerSettings } from '../../config/settings.js';
import { waitAtMost } from '../../core/cancellation.js';
import type { ClientSession } from '../../core/client.js';
import { ToolError } from '../../core/errors.js';
import type { JsonObject } from '../../core/json.js';
import { Latch } from '../../core/latch.js';
import type { SourceHost, SourceStatus } from '../../core/source.js';
import { ANY_CLIENT } from '../../mcp/client/client-capabilities.js';
import type { Services } from '../../system/services.js';
import type { ServerInventory } from './lists/inventory.js';
import { Upstream } from './upstream.js';

/** Lists count as settled when they have not changed for this long. */
const QUIET_MS = 600;
const MOST_QUIET_WAITS = 5;
/** A server may list nothing until it has its roots, so they are not held back for longer than this. */
const ROOTS_HELD_MS = 1500;

export interface Trial {
  status: SourceStatus;
  lists: ServerInventory;
  areListsStored: boolean;
  listsKeepChanging: boolean;
  listsFollowRoots: boolean;
  /** It asked for sampling or elicitation before any call. */
  asksAtStart: boolean;
}

export async function tryServer(server: ServerSettings, services: Services, longestMs: number): Promise<Trial> {
  const client = new StandInClient(server.transport.type === 'stdio' ? server.transport.cwd : undefined, services);
  let changes = 0;
  let listsFollowRoots = false;
  const host: SourceHost = {
    changed: () => {
      changes++;
      listsFollowRoots ||= client.hasGivenRoots;
    },
    record: () => {},
    soleClient: () => client,
  };
  const settings = { ...server, lazy: false, isolate: false, pin: false };
  const upstream = new Upstream(settings, services, host);
  upstream.attach(host, settings);

  async function settles(): Promise<boolean> {
    for (let waits = 0; waits < MOST_QUIET_WAITS; waits++) {
      const before = changes;
      await sleep(QUIET_MS);
      if (changes === before) return true;
    }
    return false;
  }

  await waitAtMost(longestMs, Promise.all([upstream.start({ usesStoredLists: false }), upstream.listed]));
  const listsKeepChanging = upstream.status.state === 'ready' && !(await settles());
  if (client.giveRoots()) await settles();
  const { status, inventory, definitions } = upstream;
  const areListsStored = await upstream.close();
  const lists = { ...inventory, tools: definitions };
  return { status, lists, areListsStored, listsKeepChanging, listsFollowRoots, asksAtStart: client.wasAsked };
}

/** Declares every capability. It holds its roots back at first, so that the lists are seen without and with them. */
class StandInClient implements ClientSession {
  readonly id = 'trial';
  readonly capabilities = ANY_CLIENT;
  readonly closed = new AbortController().signal;
  readonly ask = this.requestInput;
  hasGivenRoots = false;
  wasAsked = false;
  #wantsRoots = false;
  readonly #release = new Latch();

  constructor(
    private readonly folder: string | undefined,
    private readonly services: Services,
  ) {}

  /** Returns whether the server has asked for them. */
  giveRoots(): boolean {
    this.#release.open();
    return this.#wantsRoots;
  }

  async requestInput(method: string): Promise<JsonObject> {
    if (method !== 'roots/list') {
      this.wasAsked = true;
      throw new ToolError('No client is there to answer.');
    }
    this.#wantsRoots = true;
    await waitAtMost(ROOTS_HELD_MS, this.#release.opened);
    this.hasGivenRoots = true;
    return { roots: [{ uri: pathToFileURL(this.folder ?? this.services.workingFolder).href }] };
  }

  notify(): void {}
}
