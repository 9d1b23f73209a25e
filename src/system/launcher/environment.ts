import { networkVariables } from './network-variables.js';

export type Environment = Readonly<Record<string, string | undefined>>;

// What programs need to find things and to speak the user's language. None of these holds a credential.
const BASIC_NAMES = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|LANG|LANGUAGE|LC_\w+|XDG_\w+_(HOME|DIRS?))$/;
const WINDOWS_NAMES =
  /^(APPDATA|LOCALAPPDATA|HOMEDRIVE|HOMEPATH|PATH|PATHEXT|SYSTEMDRIVE|SYSTEMROOT|TEMP|USERNAME|USERPROFILE)$/i;
export const DESKTOP_NAMES = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'XDG_SESSION_TYPE',
  'XDG_CURRENT_DESKTOP',
  'BROWSER',
];

/** The environment for a program that is not to see toolpier's secrets: the basics, and `own`. */
export function minimalEnvironment(own: Environment = {}): Environment {
  const names = process.platform === 'win32' ? WINDOWS_NAMES : BASIC_NAMES;
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => names.test(name))), ...own };
}

/** For a configured server or command, which may have to reach the network, or open a window or a browser. */
export function programEnvironment(own: Environment): Environment {
  const desktop = DESKTOP_NAMES.filter((name) => name in process.env).map((name) => [name, process.env[name]]);
  return minimalEnvironment({ ...Object.fromEntries(desktop), ...networkVariables(own), ...own });
}
