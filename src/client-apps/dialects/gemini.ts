import { join } from 'node:path';
import { entriesOf } from '../../config/values.js';
import { isJsonObject } from '../../core/json.js';
import { isWithin } from '../../system/paths/real-path.js';
import type { ConfigFile } from '../files/config-file.js';
import { inEachFolderOf, inGeminiFolder } from '../places.js';
import { isWithheldByGemini } from '../start-entry.js';
import { type Dialect, listAt, type ServerPlace } from './dialect.js';

const DEFAULT_TIMEOUT_MS = 600_000;
const ALLOW_LISTS = [['mcp', 'allowed'], ['allowMCPServers']];
const EXCLUDE_LISTS = [['mcp', 'excluded'], ['excludeMCPServers']];
/** Every server gets these anyway, or they describe only the terminal that `import` runs in. */
const NOT_WORTH_NAMING =
  /^(_|PATH|HOME|USER|LOGNAME|SHELL|SHLVL|(OLD)?PWD|LANG|TMPDIR|PS\d|LS_?COLORS|COLORTERM|LINES|COLUMNS)$/;
const TERMINAL_VARIABLE =
  /^(I?TERM|LC_|LESS|HIST|SSH_|TMUX|npm_|VSCODE_|KITTY_|WEZTERM_|ALACRITTY_|GNOME_|KONSOLE_|WT_)|SESSION_(ID|MANAGER)|WINDOW|PID$/;

export const gemini: Dialect = {
  syntax: () => 'shell',
  readsUnsetAsEmpty: true,
  prefersUrl: true,
  pluginFiles: () => inEachFolderOf(inGeminiFolder('extensions'), 'gemini-extension.json'),

  particulars(entry) {
    // Trust is an approval, and is carried over with the client's other rules.
    entry.ignore('trust');
    entry.ignoreValue('authProviderType', 'dynamic_discovery');
    return { timeoutMs: entry.takeDuration('timeout') };
  },

  defaults(place) {
    const blocked = settingsOf(place).flatMap((file) =>
      listAt(file, 'security', 'environmentVariableRedaction', 'blocked').map(folded),
    );
    const isHandedOn = (name: string): boolean => !isWithheldByGemini(name) && !blocked.includes(folded(name));
    const names = Object.keys(process.env).filter(isWorthNaming);
    return {
      inheritEnv: names.filter(isHandedOn).sort(),
      timeoutMs: DEFAULT_TIMEOUT_MS,
    };
  },

  switches(place) {
    const { name, project, read } = place;
    const offBecause = whyOff(place);
    if (offBecause) return { offBecause };
    if (project !== undefined) return isDistrusted(project, place) ? { offBecause: 'its folder is not trusted' } : {};
    const here = read(join(process.cwd(), '.gemini/settings.json'));
    return { offIn: isLeftOutBy(here, name) ? [process.cwd()] : [] };
  },

  admit: (file) =>
    ALLOW_LISTS.reduce((edited, keys) => {
      const allowed = listAt(edited, ...keys).map(folded);
      return allowed.length === 0 || allowed.includes('toolpier') ? edited : edited.withItem(keys, 'toolpier');
    }, file),
};

const isWorthNaming = (name: string): boolean =>
  /^[A-Za-z_]\w*$/.test(name) && !NOT_WORTH_NAMING.test(name) && !TERMINAL_VARIABLE.test(name);

const folded = (name: unknown): string => String(name).trim().toLowerCase();

const settingsOf = ({ file, read }: ServerPlace): ConfigFile[] => [file, read(inGeminiFolder('settings.json'))];

function whyOff(place: ServerPlace): string | undefined {
  if (settingsOf(place).some((file) => isLeftOutBy(file, place.name)))
    return 'mcp.allowed or mcp.excluded leaves it out';
  const states = entriesOf(place.read(inGeminiFolder('mcp-server-enablement.json')).value);
  const [, state] = states.find(([name]) => folded(name) === folded(place.name)) ?? [];
  return isJsonObject(state) && state.enabled === false ? 'you disabled it in Gemini CLI' : undefined;
}

function isLeftOutBy(file: ConfigFile, name: string): boolean {
  const namesIn = (lists: string[][]): string[] => lists.flatMap((keys) => listAt(file, ...keys)).map(folded);
  const allowed = namesIn(ALLOW_LISTS);
  return (allowed.length > 0 && !allowed.includes(folded(name))) || namesIn(EXCLUDE_LISTS).includes(folded(name));
}

/** The innermost folder with a verdict decides. */
function isDistrusted(project: string, { read }: ServerPlace): boolean {
  const verdicts = entriesOf(read(inGeminiFolder('trustedFolders.json')).value)
    .filter(([folder]) => isWithin(project, folder))
    .sort(([a], [b]) => b.length - a.length);
  return verdicts[0]?.[1] === 'DO_NOT_TRUST';
}
