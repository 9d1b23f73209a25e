// The system's keychain. A call to it can block for good and cannot be aborted, so each runs in a process of its own.
import { spawnSync } from 'node:child_process';
import { codeOf, messageOf, UsageError } from '../../core/errors.js';
import { builtFile } from '../built-file.js';
import { minimalEnvironment } from '../launcher/environment.js';
import type { KeychainReply, KeychainRequest, KeychainResults } from './protocol.js';

/** Clients give a server little time to start, so a start does not wait long. */
const READ_SECONDS = 8;
/** This is time enough for a person to unlock the keychain. */
const DIALOGUE_SECONDS = 60;
const MAX_REPLY_BYTES = 64 << 20;
const SECRET_NAME = /^[A-Za-z_][\w.@/-]{0,127}$/;

export const MAX_SECRET_KIB = 64;

/** The variables by which a process finds the keychain. */
export const KEYCHAIN_VARIABLES = process.platform === 'linux' ? ['DBUS_SESSION_BUS_ADDRESS', 'XDG_RUNTIME_DIR'] : [];

/** The keychain is missing, locked or silent. */
export class KeychainError extends Error {}

/** Why this cannot name a secret, if it cannot. It is not quoted, as it may be the secret itself, given by mistake. */
export function problemWithSecretName(name: string): string | undefined {
  if (SECRET_NAME.test(name)) return undefined;
  return "A secret's name starts with a letter, and has at most 128 letters, digits and characters of _ . @ / -.";
}

export function isKeychainAvailable(): boolean {
  try {
    readSecrets(['toolpier']);
    return true;
  } catch (error) {
    if (error instanceof KeychainError) return false;
    throw error;
  }
}

/** Returns those of the named secrets that are stored. */
export function readSecrets(names: readonly string[]): Map<string, string> {
  const values = ask({ action: 'get', names }, READ_SECONDS);
  return new Map(names.flatMap((name, at) => (typeof values[at] === 'string' ? [[name, values[at]]] : [])));
}

/** Replaces a secret of the same name. */
export function storeSecret(name: string, value: string): void {
  const problem = problemWithSecretName(name) ?? problemWithValue(value);
  if (problem) throw new UsageError(problem);
  ask({ action: 'set', name, value }, DIALOGUE_SECONDS);
}

/** Returns false if there was no such secret. */
export function removeSecret(name: string): boolean {
  return ask({ action: 'remove', name }, DIALOGUE_SECONDS);
}

export function listSecrets(): string[] {
  return ask({ action: 'list' }, DIALOGUE_SECONDS).sort();
}

function problemWithValue(value: string): string | undefined {
  if (value.trim() === '') return 'The secret is empty, so nothing was stored.';
  if (value.includes('\0')) return 'The secret holds a NUL character, which no variable or header can carry.';
  if (Buffer.byteLength(value) > MAX_SECRET_KIB * 1024)
    return `The secret is larger than the limit of ${MAX_SECRET_KIB} KiB.`;
  return undefined;
}

function ask<Request extends KeychainRequest>(request: Request, seconds: number): KeychainResults[Request['action']] {
  const bus = Object.fromEntries(KEYCHAIN_VARIABLES.map((name) => [name, process.env[name]]));
  const { stdout, error, status, signal } = spawnSync(process.execPath, [builtFile('keychain.cjs')], {
    input: JSON.stringify(request),
    encoding: 'utf8',
    // Inside an Electron application, `execPath` is that application.
    env: minimalEnvironment({ ...bus, ELECTRON_RUN_AS_NODE: '1' }),
    timeout: seconds * 1000,
    killSignal: 'SIGKILL',
    maxBuffer: MAX_REPLY_BYTES,
    windowsHide: true,
  });
  if (codeOf(error) === 'ETIMEDOUT') throw unusable(`it did not answer within ${seconds} s`);
  if (error || status !== 0) throw unusable(error ? messageOf(error) : `asking it ended with ${signal ?? status}`);
  const reply: KeychainReply<KeychainResults[Request['action']]> = JSON.parse(stdout);
  if ('error' in reply) throw unusable(reply.error);
  return reply.result;
}

function unusable(cause: string): KeychainError {
  const needs =
    process.platform === 'linux'
      ? 'It needs an unlocked Secret Service, such as GNOME Keyring, and DBUS_SESSION_BUS_ADDRESS.'
      : 'Unlock it.';
  return new KeychainError(
    `The keychain cannot be used (${cause.split('\n')[0]}). ${needs} Without one, keep the secret in a file and write \${file:PATH}.`,
  );
}
