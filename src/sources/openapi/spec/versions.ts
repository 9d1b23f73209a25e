import { createHash } from 'node:crypto';
import { BadFileError } from './errors.js';
import type { Origin, SpecFile } from './origin.js';

/** One file of a spec, as it was when the spec was read. */
export interface FileVersion {
  readonly reference: string;
  /** Undefined if it could not be had. */
  readonly digest?: string | undefined;
  readonly stamp?: string | undefined;
}

export function versionOf(reference: string, { bytes, stamp }: SpecFile): FileVersion {
  return { reference, stamp, digest: createHash('sha256').update(bytes).digest('hex') };
}

export type Comparison =
  | { readonly hasChanged: false; readonly versions: readonly FileVersion[] }
  /** `spec` is the main file if it was read, which saves a second download. */
  | { readonly hasChanged: true; readonly spec: SpecFile | undefined };

/** Compares a spec's files with what they were. Unchanged files may have new stamps. */
export async function compareVersions(origin: Origin, known: readonly FileVersion[]): Promise<Comparison> {
  const versions: FileVersion[] = [];
  let spec: SpecFile | undefined;
  for (const before of known) {
    const { reference } = before;
    let now = before;
    try {
      const file = await origin.readIfChanged(reference, before.stamp);
      if (file) now = versionOf(reference, file);
      if (reference === '') spec = file;
    } catch (error) {
      if (reference === '' || !(error instanceof BadFileError)) throw error;
      now = { reference };
    }
    if (now.digest !== before.digest) return { hasChanged: true, spec };
    versions.push(now);
  }
  return { hasChanged: false, versions };
}
