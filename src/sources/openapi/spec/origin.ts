import { BadFileError, SpecError } from './errors.js';
import { LIMITS } from './limits.js';

/** Where a spec's files come from: a folder, or a host. */
export interface Origin {
  readonly isRemote: boolean;
  /** What messages call the spec. It holds no secret. */
  readonly label: string;
  /** `reference` is relative to the spec, and empty for the spec itself, which is read first. */
  read(reference: string): Promise<SpecFile>;
  /** Undefined if the file still has this stamp. */
  readIfChanged(reference: string, stamp: string | undefined): Promise<SpecFile | undefined>;
}

export interface SpecFile {
  readonly bytes: Buffer;
  /** What its `$ref`s are relative to. */
  readonly url: URL;
  /** Tells whether the file has changed, without reading it. */
  readonly stamp: string | undefined;
}

export const tooLarge = (label: string): SpecError =>
  new SpecError(`${label} is over the limit of ${LIMITS.bytes >> 20} MiB. Use a spec with fewer operations.`);

export const outOfBounds = (bounds: string): BadFileError =>
  new BadFileError(`Only files ${bounds} are read. Bundle the spec into one file.`);
