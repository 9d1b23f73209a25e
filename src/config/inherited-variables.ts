// Which of toolpier's own variables a program gets, and which toolpier must be handed in the first place.
import { isJsonObject } from '../core/json.js';
import { KEYCHAIN_VARIABLES } from '../system/keychain/keychain.js';
import { entriesOf } from './values.js';
import { environmentValue, referencesIn, variablesIn } from './variables.js';

/** These differ from one login or terminal to the next, and say nothing about what a server offers. */
const SESSION_VARIABLE =
  /^(SSH_\w+|DBUS_\w+|XDG_\w+|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|GPG_TTY|TERM\w*|TMUX\w*|TMPDIR|PATH|PWD|OLDPWD)$/;

/** The keys of a config that hold the credentials of toolpier itself and of its callers. */
const OWN_CREDENTIALS = ['clients', 'callers', 'redis', 'redisKey'];

export interface ProgramVariables {
  env: Record<string, string>;
  /** Variables that the program gets below `env`, and that do not make it another server when they change. */
  inheritedEnv?: Record<string, string> | undefined;
}

/** `own` are the entry's own variables, which win. With `true`, those in `withheld` are left out. */
export function programVariables(
  inheritEnv: boolean | readonly string[] | undefined,
  own: Record<string, string>,
  withheld: readonly string[],
): ProgramVariables {
  if (!inheritEnv) return { env: own };
  if (inheritEnv === true)
    return { env: own, inheritedEnv: valuesOf(Object.keys(process.env).filter((name) => !withheld.includes(name))) };
  return {
    env: { ...valuesOf(inheritEnv.filter((name) => !SESSION_VARIABLE.test(name))), ...own },
    inheritedEnv: valuesOf(inheritEnv.filter((name) => SESSION_VARIABLE.test(name))),
  };
}

/** The variables with which a program could pose as a caller or as the operator. */
export function ownCredentialVariables(config: Record<string, unknown>): string[] {
  const http = isJsonObject(config.http) ? config.http : {};
  return variablesIn([http.console, http.signIn, ...OWN_CREDENTIALS.map((key) => config[key])]);
}

/**
 * The variables that a client must hand to toolpier for this config, as it is written: those that it refers to,
 * those in `inheritEnv` lists, and the keychain's if it is used. `inheritEnv: true` names none.
 */
export function variablesNeededBy(config: unknown): string[] {
  const usesKeychain = referencesIn(config).some(({ kind }) => kind === 'keychain');
  return [...new Set([...variablesIn(config), ...listedIn(config), ...(usesKeychain ? KEYCHAIN_VARIABLES : [])])];
}

function listedIn(value: unknown): string[] {
  return entriesOf(value).flatMap(([key, item]) =>
    key === 'inheritEnv' && Array.isArray(item) ? item.filter((name) => typeof name === 'string') : listedIn(item),
  );
}

function valuesOf(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    names.flatMap((name) => {
      const value = environmentValue(name);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}
