import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, dirname } from 'node:path';
import { BIN, inProject, Scratch } from '../test/support/box.js';
import { ScriptedModel } from './model.mjs';

const COMMAND_TIMEOUT_MS = 180_000;
const TESTED_NODE = process.env.TESTED_NODE ?? process.execPath;

/** Somebody with a new home folder, one real client and toolpier on their PATH, and no variable of this machine. */
export class User {
  box = new Scratch();
  /** Every command so far and its output, to show beside a failure. */
  transcript = '';
  #model = new ScriptedModel();

  static async of(client) {
    const addresses = Object.values(networkInterfaces()).flat();
    const isCutOff = addresses.every(({ internal }) => internal);
    assert.ok(isCutOff, 'The real clients must not reach the network. Start them with: npm run test:real-clients');
    const user = new User();
    const { box } = user;
    user.client = client;
    user.modelUrl = await box.mockServer(user.#model.answer);
    const toolpier = box.write('../bin/toolpier', `#!/bin/sh\nexec '${TESTED_NODE}' '${BIN}' "$@"\n`);
    chmodSync(toolpier, 0o755);
    mkdirSync(box.path('../tmp'));
    const programs = [dirname(toolpier), inProject('test-clients/node_modules/.bin'), dirname(process.execPath)];
    Object.assign(box.env, client.offline(user.modelUrl), {
      PATH: [...programs, '/usr/bin', '/bin'].join(delimiter),
      TMPDIR: box.path('../tmp'),
      DO_NOT_TRACK: '1',
    });
    return user;
  }

  /** Runs a command in the project, which must succeed. */
  run(...words) {
    return this.#runIn(this.box.dir, words);
  }

  /** Has the client talk to a model that follows the script, and returns what that model was shown. */
  async converse(folder, script) {
    const heard = this.#model.follow(script);
    await this.#runIn(folder, this.client.ask);
    return heard;
  }

  async #runIn(cwd, [command, ...args]) {
    const began = Date.now();
    const env = { ...this.box.env, PWD: cwd };
    const child = spawn(command, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: COMMAND_TIMEOUT_MS });
    this.transcript += `\n$ ${command} ${args.join(' ')}\n`;
    for (const output of [child.stdout, child.stderr])
      output.on('data', (chunk) => {
        this.transcript += chunk;
      });
    const [status] = await once(child, 'close');
    this.transcript += `(${Date.now() - began} ms)\n`;
    assert.equal(status, 0, this.transcript);
  }
}
