import { RpcError } from '../../core/errors.js';
import { KeyedQueue } from '../../system/keyed-queue.js';
import type { ListenStreams } from './listen-streams.js';

/** A stream holds a socket, so URIs share one. It is replaced whole when they change, so not too many do. */
const URIS_PER_STREAM = 250;

/** Spreads the URIs that are subscribed to under 2026-07-28 over streams. */
export class ResourceStreams {
  readonly #groups: UriGroup[] = [];
  readonly #groupOf = new Map<string, UriGroup>();

  constructor(private readonly streams: ListenStreams) {}

  async add(uri: string, timeoutMs: number): Promise<void> {
    const group = this.#groups.find(({ hasRoom }) => hasRoom) ?? this.#addGroup();
    await group.add(uri, timeoutMs);
    this.#groupOf.set(uri, group);
  }

  async remove(uri: string, timeoutMs: number): Promise<void> {
    const group = this.#groupOf.get(uri);
    this.#groupOf.delete(uri);
    await group?.remove(uri, timeoutMs);
  }

  #addGroup(): UriGroup {
    const group = new UriGroup(this.streams);
    this.#groups.push(group);
    return group;
  }
}

/** The URIs of one stream. The changes that come while it is being replaced are made together. */
class UriGroup {
  readonly #wanted = new Set<string>();
  readonly #turns = new KeyedQueue();
  #acknowledged = new Set<string>();
  #closeStream: (() => void) | undefined;

  constructor(private readonly streams: ListenStreams) {}

  get hasRoom(): boolean {
    return this.#wanted.size < URIS_PER_STREAM;
  }

  add(uri: string, timeoutMs: number): Promise<void> {
    this.#wanted.add(uri);
    return this.#turns.run('', async () => {
      try {
        if (!this.#acknowledged.has(uri)) await this.#include(uri, timeoutMs);
      } catch (error) {
        this.#wanted.delete(uri);
        throw error;
      }
    });
  }

  remove(uri: string, timeoutMs: number): Promise<void> {
    this.#wanted.delete(uri);
    return this.#turns.run('', async () => {
      if (this.#acknowledged.has(uri)) await this.#replaceStream(this.#stillWanted(), timeoutMs);
    });
  }

  async #include(uri: string, timeoutMs: number): Promise<void> {
    const all = [...this.#wanted];
    const fewest = [...this.#stillWanted(), uri];
    try {
      await this.#replaceStream(all, timeoutMs);
    } catch (error) {
      // The server may have refused the stream over another of the new URIs.
      if (!(error instanceof RpcError) || fewest.length === all.length) throw error;
      await this.#replaceStream(fewest, timeoutMs);
    }
  }

  #stillWanted(): string[] {
    return [...this.#acknowledged].filter((uri) => this.#wanted.has(uri));
  }

  /** The old stream closes only once the new one is open, so that no update falls between them. */
  async #replaceStream(uris: readonly string[], timeoutMs: number): Promise<void> {
    const close = uris.length > 0 ? await this.streams.watchResources(uris, timeoutMs) : undefined;
    this.#closeStream?.();
    this.#closeStream = close;
    this.#acknowledged = new Set(uris);
  }
}
