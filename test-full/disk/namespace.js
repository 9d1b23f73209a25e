import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { BIN } from '../../test/support/box.js';
import { textOf } from '../../test/support/clients.js';

/** A mount namespace, which needs root. Whatever is mounted in it ends with the test. */
export class Namespace {
  static async open(box) {
    const holder = spawn('unshare', ['--mount', 'cat']);
    box.afterwards(() => holder.kill());
    holder.stdin.write('\n');
    await once(holder.stdout, 'data');
    return new Namespace(box, holder.pid);
  }

  constructor(box, pid) {
    this.box = box;
    this.pid = pid;
  }

  /** The path by which this process sees what the namespace has at `name` in the working folder. */
  seen(name) {
    return `/proc/${this.pid}/root${this.box.path(name)}`;
  }

  /** The arguments of nsenter that run a command in the working folder. */
  entering(...command) {
    return ['--target', String(this.pid), '--mount', 'env', '--chdir', this.box.dir, ...command];
  }

  run(command, options) {
    return execFileSync('nsenter', this.entering(...command), { env: this.box.env, encoding: 'utf8', ...options });
  }

  sh(script) {
    return this.run(['sh', '-ec', script]);
  }

  mountDisk(name, size, type = 'tmpfs') {
    mkdirSync(this.box.path(name), { recursive: true });
    this.run(['mount', '-t', type, '-o', `size=${size}`, 'none', this.box.path(name)]);
  }

  /** Starts toolpier behind the command `through`. `client.call` resolves to `{ isError, text }`. */
  async start(args, through = []) {
    const command = this.entering(...through, process.execPath, BIN, ...args);
    const transport = new StdioClientTransport({
      command: 'nsenter',
      args: command,
      env: this.box.env,
      stderr: 'ignore',
    });
    const client = new Client({ name: 'test', version: '1' });
    this.box.afterwards(() => client.close());
    await client.connect(transport);
    const ended = new Promise((resolve) => {
      client.onclose = resolve;
    });
    async function call(name, args, signal) {
      const result = await client.callTool({ name, arguments: args }, { signal });
      return { isError: result.isError === true, text: textOf(result) };
    }
    return { call, ended, pid: transport.pid };
  }
}
