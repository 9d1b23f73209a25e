// The variables by which a program finds its toolchain and its settings. They are told by their kind, since there are
// more version managers than any list would hold.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, sep } from 'node:path';
import { NETWORK_NAMES } from '../system/launcher/network-variables.js';
import { isSecretVariable } from './secrets.js';

type Variables = Record<string, string>;

/** These belong to one login, terminal or editor, to the run that started toolpier, or to toolpier itself. */
const OF_THIS_SESSION =
  /^(_|HOME|SHELL|(OLD)?PWD|INIT_CWD|TMP(DIR)?|TEMP|MAIL|BROWSER|VISUAL|(BASH_)?ENV|LD_(PRELOAD|AUDIT)|GIT_(DIR|WORK_TREE|INDEX_FILE)|XDG_RUNTIME_DIR|npm_\w+|(TOOLPIER|SSH|DBUS|VSCODE|TERM|TMUX|HIST|LESS)\w*|\w*(EDITOR|PAGER|TTY))$/;
const MORE_SECRET_NAMES = /(^|_)(PIN|PW|OTP|CODE|SEED|SALT|DSN|SESSION|CREDS?|PRIVATE|LICEN[CS]E)(_|$)|PASS|NETRC/i;
const NAMES_A_PLACE = /(HOME|ROOT|DIRS?|PATH|PREFIX|CONFIG|CACHE|BIN)$/i;
const NAMES_A_CHOICE = /(VERSION|TOOLCHAIN|_ENV|PROFILE|CONTEXT|GEMSET|REGION|NAMESPACE)$|^GO(OS|ARCH)$/i;
const SHORT_CHOICE = /^(?!.*[a-z\d]{16})[\w.+@:/-]{1,64}$/i;
const DAEMON_ADDRESS = /^(unix|tcp|ssh):\/\/(\w+@)?[\w./:-]+$/;

/** Those of this process, for `program`. None has a secret's name or looks like one. */
export function terminalVariables(program: string): Variables {
  const candidates = Object.entries(process.env).flatMap(([name, value]) =>
    value && isFitName(name) ? [{ name, value }] : [],
  );
  const places = new Set(candidates.filter(({ name, value }) => name === 'PATH' || isPlace(name, value)));
  const families = new Set([basename(program), ...[...places].map(({ name }) => name)].map(familyOf));
  const isChoice = (name: string, value: string): boolean => {
    if (NAMES_A_CHOICE.test(name)) return SHORT_CHOICE.test(value);
    if (!families.has(familyOf(name))) return false;
    if (value.includes('://')) return DAEMON_ADDRESS.test(value);
    return SHORT_CHOICE.test(value) && !value.startsWith('/') && !isSecretVariable(name, value);
  };
  const kept = candidates.filter((one) => places.has(one) || isChoice(one.name, one.value));
  return Object.fromEntries(kept.map(({ name, value }) => [name, value]).sort());
}

/** As a tools file keeps them, with `~` for the home folder. */
export function recordedVariables(program: string): Variables {
  const home = homedir();
  const shortened = (path: string): string => (path.startsWith(home + sep) ? `~${path.slice(home.length)}` : path);
  const variables = terminalVariables(program);
  return withEachPath({ ...variables, PATH: foldersOf(variables.PATH).join(delimiter) }, shortened);
}

/** What a program gets from its tools file. toolpier's own values are newer, so the recorded ones only fill gaps. */
export function restoredVariables(recorded: Variables, program: string, withheld: readonly string[] = []): Variables {
  const then = withEachPath(recorded, (path) => (path.startsWith(`~${sep}`) ? homedir() + path.slice(1) : path));
  const missing = Object.entries(then).filter(([name]) => process.env[name] === undefined);
  const current = Object.entries(terminalVariables(program)).filter(([name]) => !withheld.includes(name));
  // A desktop's PATH has only system folders, which must stay behind a version manager's.
  const known = foldersOf(then.PATH);
  const added = foldersOf(process.env.PATH).filter((folder) => !known.includes(folder));
  const PATH = [...added, ...known].join(delimiter);
  return { ...Object.fromEntries([...missing, ...current]), ...(PATH && { PATH }) };
}

function isFitName(name: string): boolean {
  const isSecret = isSecretVariable(name, 'word') || MORE_SECRET_NAMES.test(name);
  return /^\w+$/.test(name) && !isSecret && !OF_THIS_SESSION.test(name) && !NETWORK_NAMES.includes(name);
}

/** A secret may start with a slash too, but it is not the name of a file. A socket would hand over a login. */
function isPlace(name: string, value: string): boolean {
  const paths = value.split(delimiter).filter(Boolean);
  const mayBeMadeLater = (path: string): boolean =>
    NAMES_A_PLACE.test(name) && dirname(path) !== sep && isOnDisk(dirname(path));
  return paths.every(isAbsolute) && paths.some((path) => isOnDisk(path) || mayBeMadeLater(path));
}

function isOnDisk(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() || stats.isDirectory();
  } catch {
    return false;
  }
}

const familyOf = (name: string): string | undefined => name.toUpperCase().match(/[A-Z\d]+/)?.[0];

const foldersOf = (searchPath = ''): string[] => [...new Set(searchPath.split(delimiter).filter(isAbsolute))];

function withEachPath(variables: Variables, change: (path: string) => string): Variables {
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [name, value.split(delimiter).map(change).join(delimiter)]),
  );
}
