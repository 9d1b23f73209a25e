import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute, parse, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { isSecretName } from '../../../config/secrets.js';
import type { ServerSettings, StdioTransportSettings } from '../../../config/settings.js';
import { messageOf } from '../../../core/errors.js';
import { stringifyExact } from '../../../core/exact-json.js';
import { digestOf } from '../../../system/digest.js';
import type { Services } from '../../../system/services.js';
import type { StateStore } from '../../../system/state/file-store.js';
import { isStoredLists, type StoredLists } from './stored-lists.js';

/** Each client brings its own values of these, and they do not change what a server offers. */
const CLIENT_VARIABLE = /^(PATH|(HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** A client's own tokens, some of which are new in each session, are no credentials of a server. */
const CLIENT_TOKEN = /^(CLAUDE|CODEX|CURSOR|GEMINI_CLI|OPENCODE|VSCODE|WINDSURF|ZED)_/;

/** A server's lists, kept between runs. If they cannot be, the server is just started to ask. */
export class InventoryCache {
  readonly #store: StateStore<StoredLists>;
  /** For this way of starting the server, in this folder. */
  readonly #ownKey: string;
  /** For a folder that the server has not run in yet, if its entry names the same server everywhere. */
  readonly #anyFolderKey: string | undefined;
  readonly #releasedKey: string;
  readonly #credentials: Record<string, string> = {};
  #latest: StoredLists | undefined;
  #hasFailed = false;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly settings: ServerSettings,
    private readonly services: Services,
  ) {
    this.#store = services.state.localStore({ name: 'catalogs', version: 1, isValid: isStoredLists, isCache: true });
    const { transport, oauth, project, caller } = settings;
    const scope = {
      ...(project !== undefined && { project }),
      ...(caller && { caller: [caller.name, caller.credentialId] }),
    };
    if (transport.type !== 'stdio') {
      this.#ownKey = digestOf({ transport, oauth, ...scope });
      this.#releasedKey = releasedKey({ ...transport, ...scope });
      return;
    }
    const { type, command, args, env, cwd = services.workingFolder } = transport;
    const ownEnv = Object.fromEntries(Object.entries(env).filter(([name]) => !CLIENT_VARIABLE.test(name)));
    const launch = { command, args, env: ownEnv, ...scope };
    this.#ownKey = digestOf({ ...launch, cwd });
    this.#anyFolderKey = dependsOnFolder({ ...transport, ...launch }, cwd) ? undefined : digestOf(launch);
    for (const [name, value] of Object.entries(transport.inheritedEnv ?? {}))
      if (isSecretName(name) && !CLIENT_TOKEN.test(name) && !(name in env))
        this.#credentials[name] = digestOf([launch, value]);
    this.#releasedKey = releasedKey({ type, command, args, env, cwd, ...scope });
  }

  async read(): Promise<StoredLists | undefined> {
    try {
      this.#latest = await this.#readAt(this.#ownKey);
      return this.#latest ?? (await this.#readAt(this.#releasedKey)) ?? (await this.#readAt(this.#anyFolderKey));
    } catch (error) {
      return this.#warn('read', messageOf(error));
    }
  }

  save(given: StoredLists): void {
    const lists = { ...given, credentials: this.#credentials };
    if (isDeepStrictEqual(lists, this.#latest)) return;
    this.#latest = lists;
    this.#saving = this.#saving
      .then(() => (lists === this.#latest ? this.#write(lists) : undefined))
      .catch((error) => this.#warn('stored', messageOf(error)));
  }

  /** Settles when the writing has ended, with whether there are lists for the next start. */
  async close(): Promise<boolean> {
    await this.#saving;
    return this.#latest !== undefined && !this.#hasFailed;
  }

  /** Lists that were made with another value of an inherited credential are another account's. */
  async #readAt(key: string | undefined): Promise<StoredLists | undefined> {
    const lists = key === undefined ? undefined : await this.#store.read(key);
    const differs = ([name, digest]: [string, string]): boolean => (lists?.credentials?.[name] ?? digest) !== digest;
    return Object.entries(this.#credentials).some(differs) ? undefined : lists;
  }

  async #write(lists: StoredLists): Promise<void> {
    const text = stringifyExact(lists);
    const isSecret = this.services.redactor.redact(text) !== text;
    this.#hasFailed = false;
    if (isSecret) this.#warn('stored', 'They quote a secret from the config.');
    await this.#store.update(this.#ownKey, () => (isSecret ? undefined : lists));
    if (!this.#anyFolderKey) return;
    const holdsAnywhere = !isSecret && !quotesFolder(text, this.services.workingFolder);
    await this.#store.update(this.#anyFolderKey, () => (holdsAnywhere ? lists : undefined));
  }

  #warn(action: string, cause: string): undefined {
    const { lazy, name } = this.settings;
    this.#hasFailed = true;
    if (lazy) this.services.log.warn(`The lists of the lazy server "${name}" cannot be ${action}. ${cause}`);
    else this.services.log.debug(`The lists of the server "${name}" cannot be ${action}. ${cause}`);
  }
}

/** Whether a JSON text names the folder, as a path or in a URI. */
export function quotesFolder(json: string, folder: string): boolean {
  if (parse(folder).root === folder) return false;
  return json.includes(stringifyExact(folder).slice(1, -1)) || json.includes(pathToFileURL(folder).pathname);
}

/** `node server.js` and `db-server --file=./app.db` are another server in each folder. */
function dependsOnFolder({ cwd, args, env }: StdioTransportSettings, folder: string): boolean {
  const isRelativePath = (word: string): boolean =>
    /^\.\.?([/\\]|$)/.test(word) || (word !== '' && !isAbsolute(word) && existsSync(resolve(folder, word)));
  const words = [...args.map((arg) => arg.replace(/^--?[\w-]+=/, '')), ...Object.values(env)];
  return cwd !== undefined || words.some(isRelativePath);
}

/** The key under which the first release stored the lists. */
function releasedKey(transport: ServerSettings['transport']): string {
  return createHash('sha256').update(stringifyExact(transport)).digest('hex');
}
