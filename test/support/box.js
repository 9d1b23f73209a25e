import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const BIN = inProject('dist/toolpier.cjs');

/** A working folder (`dir`) beside a home folder of its own, and whatever a test starts there. */
export class Scratch {
  #undo = [];

  constructor() {
    this.base = realpathSync(mkdtempSync(join(tmpdir(), 'toolpier-test-')));
    this.dir = join(this.base, 'work');
    this.home = join(this.base, 'home');
    this.env = { PATH: process.env.PATH, HOME: this.home, LANG: 'C.UTF-8', TZ: 'UTC', GIT_CONFIG_NOSYSTEM: '1' };
    mkdirSync(this.dir);
    this.write(
      '../home/.gitconfig',
      '[user]\nname = Tester\nemail = tester@example.test\n[init]\ndefaultBranch = main\n',
    );
  }

  path(name) {
    return join(this.dir, name);
  }

  read(name, encoding = 'utf8') {
    return readFileSync(this.path(name), encoding);
  }

  /** Writes text, bytes or a value as JSON, and returns the path. */
  write(name, content) {
    const path = this.path(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return path;
  }

  /** Writes a config outside the working folder, and returns the arguments that name it. */
  config(value) {
    return ['--config', this.write('../config.json', value)];
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.dir, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  /** Starts a Node.js script. `child.log` is its stderr so far, and `child.exited` resolves to its exit code. */
  node(args, { env, cwd = this.dir, execPath = process.execPath } = {}) {
    const child = spawn(execPath, args, { cwd, env: { ...this.env, ...env } });
    child.log = '';
    child.stderr.setEncoding('utf8').on('data', (chunk) => {
      child.log += chunk;
    });
    child.exited = once(child, 'close').then(([code, signal]) => code ?? signal);
    this.afterwards(() => {
      child.kill();
      child.stdout.resume();
      return child.exited;
    });
    return child;
  }

  /** Runs toolpier to its end. */
  async run(args, { input, ...options } = {}) {
    const child = this.node([BIN, ...args], options);
    child.stdin.end(input);
    const [stdout, status] = await Promise.all([text(child.stdout), child.exited]);
    return { stdout, stderr: child.log, status };
  }

  /** Serves `handle(request, response, bodyText)` on loopback, and returns the base URL. */
  async mockServer(handle) {
    const server = createServer(async (request, response) => handle(request, response, await text(request)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.afterwards(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  afterwards(undo) {
    this.#undo.push(undo);
  }

  async clear() {
    for (const undo of this.#undo.reverse()) await undo();
    rmSync(this.base, { recursive: true, force: true, maxRetries: 3 });
  }
}
