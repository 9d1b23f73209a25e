import { expect, vi } from 'vitest';
import { InstanceDiagnostics } from '../../src/app/diagnostics.js';
import * as load from '../../src/config/load.js';
import { UsageError } from '../../src/core/errors.js';
import * as folders from '../../src/system/paths/folders.js';
import { Redactor } from '../../src/system/redactor.js';
import { test as boxTest } from '../support/scratch.js';

export const loadSettings = (options) => load.loadSettings(options, new InstanceDiagnostics());
export const readSettings = (file) => load.readSettings(file, new InstanceDiagnostics());
export const settingsFrom = (config, base) => load.settingsFrom(config, base, new InstanceDiagnostics());

const OUTSIDE = /^(TOOLPIER_CONFIG$|MCP_|GOOGLE_PSE_|CLOUDFLARE_)/;

/**
 * Runs in the box's working folder, with its home folder. `read(content)` loads a config, `errors(content)` returns the
 * lines of its error, and `warnings()` is what was logged.
 */
export const test = boxTest.extend({
  config: async ({ box }, use) => {
    for (const name of Object.keys(process.env).filter((key) => OUTSIDE.test(key))) vi.stubEnv(name, undefined);
    vi.stubEnv('HOME', box.home);
    // env-paths notes the home folder when it loads, so it would lead to the real user's config.
    vi.spyOn(folders, 'userConfigFile').mockReturnValue(box.path('../home/user-config.json'));
    vi.spyOn(process, 'cwd').mockReturnValue(box.dir);
    const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const redactor = new Redactor();
    const log = { warn: (message) => process.stderr.write(`${message}\n`) };
    const read = (content, name = 'config.json') =>
      load.readSettings(box.write(`../etc/${name}`, content), { log, redactor });
    await use({
      folder: box.path('../etc'),
      read,
      redactor,
      errors: (content, name) =>
        errorOf(() => read(content, name))
          .replaceAll(`${box.path('../etc')}/`, '')
          .split('\n'),
      warnings: () => stderr.mock.calls.join(''),
    });
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  },
});

export function errorOf(load) {
  try {
    load();
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    return error.message;
  }
  expect.unreachable('the config was accepted');
}

export function setEnv(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}
