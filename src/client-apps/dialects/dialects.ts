import { isJsonObject } from '../../core/json.js';
import type { ClientApp, ClientId } from '../client-apps.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { type Dialect, positive } from './dialect.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';
import { vscode } from './vscode.js';

/** It hands on only a few variables, all of which toolpier hands on too. */
const claudeDesktop: Dialect = { syntax: () => 'none' };

const cursor: Dialect = {
  syntax: () => 'editor',
  readsUnsetAsEmpty: true,
  particulars(entry) {
    const auth = entry.part('auth');
    const oauth = {
      clientId: auth.take('CLIENT_ID'),
      clientSecret: auth.take('CLIENT_SECRET'),
      scopes: auth.take('scopes'),
    };
    return { oauth };
  },
  defaults: () => ({ inheritEnv: true }),
  caution: 'Cursor does not keep in its files which servers you switched off in its window.',
};

const windsurf: Dialect = { syntax: () => 'editor', readsUnsetAsEmpty: true, defaults: () => ({ inheritEnv: true }) };

const zed: Dialect = {
  syntax: () => 'none',
  particulars(entry) {
    entry.ignoreValue('source', 'custom');
    entry.ignoreValue('remote', false);
    const { settings } = entry.value;
    if (isJsonObject(settings) && Object.keys(settings).length === 0) entry.ignore('settings');
    return { timeoutMs: entry.takeDuration('timeout', 1000) };
  },
  defaults: ({ file }) => ({ inheritEnv: true, timeoutMs: positive(Number(file.value.context_server_timeout) * 1000) }),
};

const DIALECTS: Record<ClientId, Dialect> = {
  'claude-code': claudeCode,
  'claude-desktop': claudeDesktop,
  cursor,
  vscode,
  codex,
  gemini,
  windsurf,
  zed,
  opencode,
};

export const dialectOf = ({ id }: ClientApp): Dialect => DIALECTS[id];
