// The parts of the entry with which a client starts toolpier.
import { DESKTOP_NAMES } from '../system/launcher/environment.js';

/** How a client starts toolpier. */
export interface Startup {
  command: string;
  args: string[];
  /** Flags that were asked for. Each takes the place of the same flag in an earlier entry. */
  flags?: readonly string[] | undefined;
  env: Record<string, string>;
  /** The variables that the config needs, and that the client must hand on. */
  variables: string[];
  /** Those that it passes on to a program if they are set. */
  inheritedVariables: string[];
  /** Those that toolpier uses if they are set: the SSH agent, the keychain's bus, proxies, certificates and the display. */
  sessionVariables: string[];
  /** How long the client must be ready to wait for one call. */
  longestCallMs: number;
}

type Launch = Pick<Startup, 'command' | 'args' | 'env'>;

/** `refer` gives what a client needs under `env` to hand on a variable, if it needs anything. */
export function started(startup: Startup, refer?: (name: string) => string | undefined): Launch {
  const { command, args, env, variables, inheritedVariables, sessionVariables } = startup;
  // A reference to a variable that is not set becomes an empty value, which is not the same to most programs.
  const names = [...variables, ...[...inheritedVariables, ...sessionVariables].filter((name) => process.env[name])];
  const references = names.map((name) => [name, refer?.(name)]).filter(([, reference]) => reference !== undefined);
  return { command, args, env: { ...env, ...Object.fromEntries(references) } };
}

/** For a client that cannot refer to variables. A value is written only if it is no secret and outlives the login. */
export function startedWithValues(startup: Startup): Launch {
  const isFitToWrite = (value = ''): boolean =>
    !/@|^(unix:\w+=)?(\/private)?\/tmp\/(ssh-|dbus-|com\.apple)/.test(value);
  return started({ ...startup, variables: [], inheritedVariables: [] }, (name) =>
    isFitToWrite(process.env[name]) && !DESKTOP_NAMES.includes(name) ? process.env[name] : undefined,
  );
}

export const asEnvReference = (name: string): string => `\${env:${name}}`;

export const timeoutAbove = (clientDefaultMs: number, { longestCallMs }: Startup): { timeout?: number } =>
  longestCallMs > clientDefaultMs ? { timeout: longestCallMs } : {};

const SECRET_LOOKING_NAME = /token|secret|passw|key|auth|cred|private|cert/i;
const ACCOUNT_NAME =
  /^(AWS|AZURE|FIREBASE|GOOGLE_CLOUD|TWILIO)_|CLIENT_ID|CONNECTION_STRING|DB_URI|(DATABASE|WEBHOOK)_URL/i;
const SECRET_LOOKING_VALUE = /:\/\/[^/\s]*@|-----BEGIN|\b(gh[a-z]_|github_pat_|AIza|AKIA|eyJ|[sr]k[_-]|xox)[\w-]{12}/;

/** Gemini CLI keeps variables that look like secrets from its servers. This errs towards saying that it does. */
export const isWithheldByGemini = (name: string): boolean =>
  SECRET_LOOKING_NAME.test(name) || ACCOUNT_NAME.test(name) || SECRET_LOOKING_VALUE.test(process.env[name] ?? '');
