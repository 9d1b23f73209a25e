import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { codeOf, messageOf } from '../../../core/errors.js';
import { BadFileError, SpecError } from './errors.js';
import { LIMITS } from './limits.js';
import { type Origin, outOfBounds, type SpecFile, tooLarge } from './origin.js';

/** Some file systems keep times in steps this long, so a newer file can change again and keep its times. */
const COARSEST_TIME_MS = 2000;

/** A spec in a file. It can refer to the files in its folder and below. */
export class LocalOrigin implements Origin {
  readonly isRemote = false;
  readonly label: string;

  constructor(private readonly path: string) {
    this.label = path;
  }

  async read(reference: string): Promise<SpecFile> {
    return (await this.readIfChanged(reference, undefined)) as SpecFile;
  }

  async readIfChanged(reference: string, known: string | undefined): Promise<SpecFile | undefined> {
    const label = reference || this.label;
    try {
      const path = await this.#locate(reference);
      const stats = await stat(path);
      if (!stats.isFile()) throw new BadFileError(`${label} is not a file.`);
      if (stats.size > LIMITS.bytes) throw tooLarge(label);
      const isSettled = Date.now() - stats.ctimeMs > COARSEST_TIME_MS;
      // After a comma, a time would look like a long number and slow the reading of the stored JSON.
      const stamp = isSettled ? [path, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ') : undefined;
      if (known !== undefined && stamp === known) return undefined;
      return { bytes: await readFile(path), url: pathToFileURL(path), stamp };
    } catch (error) {
      if (error instanceof SpecError) throw error;
      if (codeOf(error) === 'ENOENT') throw new BadFileError(`${label} does not exist. Check the path.`);
      throw new BadFileError(`${label} cannot be read (${codeOf(error) ?? messageOf(error)}).`);
    }
  }

  async #locate(reference: string): Promise<string> {
    const spec = await realpath(this.path);
    if (reference === '') return spec;
    const confined = (path: string | undefined): string => {
      if (!path?.startsWith(join(dirname(spec), sep))) throw outOfBounds("in the spec's folder and below");
      return path;
    };
    const url = new URL(reference, pathToFileURL(spec));
    const named = confined(url.protocol === 'file:' && url.host === '' ? fileURLToPath(url) : undefined);
    return confined(await realpath(named));
  }
}
