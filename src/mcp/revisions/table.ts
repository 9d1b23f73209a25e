import { RpcError } from '../../core/errors.js';
import { UNSUPPORTED_PROTOCOL_VERSION } from '../wire/protocol.js';
import { legacy } from './legacy.js';
import { modern } from './modern.js';
import type { Revision } from './revision.js';

/** Every revision that toolpier speaks, the newest first. A new one is a row here and a file beside this one. */
const REVISIONS: readonly Revision[] = [modern, legacy];

export function supportedVersions(isStateless: boolean): string[] {
  return REVISIONS.filter((revision) => revision.isStateless === isStateless).flatMap(({ versions }) => versions);
}

/** Throws the protocol's error for a version that toolpier does not speak in this way. */
export function revisionOf(version: string, isStateless: boolean): Revision {
  const revision = REVISIONS.find(({ versions }) => versions.includes(version));
  if (revision?.isStateless === isStateless) return revision;
  const data = { supported: supportedVersions(isStateless), requested: version };
  throw new RpcError(UNSUPPORTED_PROTOCOL_VERSION, `Unsupported protocol version: ${version}`, data);
}
