// A call into a mount whose server is gone never returns, and neither does the thread that made it.
// So a helper process touches such a mount first, and toolpier follows only once that has had an answer.
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { openSync, readSync } from 'node:fs';
import { codeOf, ToolError } from '../../core/errors.js';
import { onExit } from '../exit-hook.js';

const TABLE_AGE_MS = 5;
export const ANSWER_MS = 5000;
const FRESH_MS = 1000;
const HELPER_IDLE_MS = 30_000;
const REMOTE_TYPE =
  /^(fuse(blk)?(\..*)?|nfs4?|cifs|smb3|9p|virtiofs|ceph|afs|coda|lustre|gpfs|beegfs|autofs|vboxsf|prl_fs|drvfs)$/;
// If the system's own disk is remote, toolpier stands and falls with it.
const SYSTEM_PLACE = /^\/($|proc\/|sys\/)/;
const OCTAL_ESCAPE = /\\([0-7]{3})/g;

// The system may answer a look-up from its cache, but always asks the server for the free space.
const TOUCH = `const touch = (mount, path) => {
  try { fs.statfsSync(mount); fs.statSync(path); } catch {}
};`;
const HELPER = `${TOUCH} process.on('message', (paths) => { touch(...paths); process.send(0); });`;

/** A file system that a server or a program provides, and that can therefore stop answering. */
export class RemoteMount {
  #helper: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  readonly #waiting: ((error?: Error) => void)[] = [];
  #isSilent = false;
  #answeredAt = -Infinity;

  constructor(readonly path: string) {}

  /** A question is overdue, and has still had no answer. */
  get isSilent(): boolean {
    return this.#isSilent;
  }

  silence(): ToolError {
    const message = `Timed out: the mount at ${this.path} does not answer. Reconnect or unmount it, or use another folder.`;
    return new ToolError(message, 'unavailable');
  }

  /** Resolves once the mount has answered a look-up of `path`. */
  ask(path = this.path): Promise<void> {
    if (this.#isSilent) return Promise.reject(this.silence());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#isSilent = true;
        reject(this.silence());
      }, ANSWER_MS);
      this.#waiting.push((error) => {
        clearTimeout(timer);
        if (error) reject(error);
        else resolve();
      });
      clearTimeout(this.#idle);
      this.#helper ??= this.#startHelper();
      this.#helper.send([this.path, path]);
    });
  }

  /** The same question for code that cannot wait, as at a start. An answer that has just come will do. */
  answersNow(path: string): boolean {
    if (this.#isSilent) return false;
    if (performance.now() - this.#answeredAt < FRESH_MS) return true;
    const args = ['-e', `${TOUCH} touch(...process.argv.slice(1));`, this.path, path];
    const options = { cwd: '/', env: {}, stdio: 'ignore', timeout: ANSWER_MS, killSignal: 'SIGKILL' } as const;
    if (spawnSync(process.execPath, args, options).status === 0) {
      this.#answeredAt = performance.now();
      return true;
    }
    this.ask().catch(() => {});
    this.#isSilent = true;
    return false;
  }

  #startHelper(): ChildProcess {
    const helper = spawn(process.execPath, ['-e', HELPER], {
      cwd: '/',
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const removeExitHook = onExit(() => helper.kill('SIGKILL'));
    const forget = (): void => {
      removeExitHook();
      if (this.#helper !== helper) return;
      this.#helper = undefined;
      this.#isSilent = false;
      const error = new ToolError(`The mount at ${this.path} could not be checked. Try again.`, 'unavailable');
      for (const settle of this.#waiting.splice(0)) settle(error);
    };
    helper.on('error', forget).on('exit', forget);
    helper.on('message', () => {
      this.#isSilent = false;
      this.#answeredAt = performance.now();
      this.#waiting.shift()?.();
      if (this.#waiting.length > 0) return;
      this.#idle = setTimeout(() => {
        forget();
        helper.kill();
      }, HELPER_IDLE_MS).unref();
    });
    helper.unref();
    helper.channel?.unref();
    return helper;
  }
}

interface Mount {
  /** A mount that is made again in the same place gets another key. */
  key: string;
  path: string;
  remote: RemoteMount | undefined;
}

// The mounts belong to the machine, so the table is process-wide. The innermost come first.
// `nearRemote` has the remote mounts and those inside them, which are all that most questions need.
let table = { text: '', readAt: -Infinity, mounts: [] as Mount[], nearRemote: [] as Mount[] };

function currentTable(): typeof table {
  if (process.platform !== 'linux' || performance.now() - table.readAt < TABLE_AGE_MS) return table;
  const text = mountInfo();
  if (text !== table.text) {
    const mounts = mountsIn(text);
    const nearRemote = mounts.filter(({ path }) => mounts.some((outer) => outer.remote && holds(outer.path, path)));
    table = { ...table, text, mounts, nearRemote };
  }
  table.readAt = performance.now();
  return table;
}

let source: { descriptor: number; buffer: Buffer } | undefined;

/** The file is kept open, since opening it costs more than reading it. */
function mountInfo(): string {
  try {
    source ??= { descriptor: openSync('/proc/self/mountinfo', 'r'), buffer: Buffer.allocUnsafe(16 * 1024) };
    for (let length = 0; ; ) {
      if (length === source.buffer.length) source.buffer = Buffer.concat([source.buffer], 2 * length);
      const count = readSync(source.descriptor, source.buffer, length, source.buffer.length - length, length);
      if (count === 0) return source.buffer.toString('utf8', 0, length);
      length += count;
    }
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    return table.text;
  }
}

function mountsIn(text: string): Mount[] {
  const known = new Map(table.mounts.map((mount) => [mount.key, mount]));
  const lines = text.split('\n').filter(Boolean);
  const mounts = lines.map((key) => {
    const fields = key.split(' ');
    const path = (fields[4] ?? '').replace(OCTAL_ESCAPE, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
    const isRemote = !SYSTEM_PLACE.test(path) && REMOTE_TYPE.test(fields[fields.indexOf('-') + 1] ?? '');
    return known.get(key) ?? { key, path, remote: isRemote ? new RemoteMount(path) : undefined };
  });
  // Of two mounts in one place, the later covers the earlier.
  const uppermost = new Map(mounts.map((mount) => [mount.path, mount]));
  return [...uppermost.values()].sort((a, b) => b.path.length - a.path.length);
}

export function hasRemoteMounts(): boolean {
  return currentTable().nearRemote.length > 0;
}

/** Returns the remote mount that a real path lies on, if any. */
export function remoteMountOf(path: string): RemoteMount | undefined {
  return currentTable().nearRemote.find((mount) => holds(mount.path, path))?.remote;
}

/** Returns the mounts of any kind at or below a real path. */
export function mountsWithin(folder: string): readonly Mount[] {
  return currentTable().mounts.filter(({ path }) => holds(folder, path));
}

function holds(folder: string, path: string): boolean {
  return path.startsWith(folder) && (folder === '/' || path.length === folder.length || path[folder.length] === '/');
}
