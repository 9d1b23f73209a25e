import type { Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import { codeOf, ToolError } from '../../core/errors.js';

export const ACCEPTED_ENCODINGS = 'gzip, deflate, br';

type Read = (onChunk: (chunk: Buffer) => void) => Promise<void>;

/** Servers also write a character set or `none` in this header, for a body that is plain. */
export const isCompressed = (encoding: string): boolean => /gzip|deflate|\bbr\b|zstd|compress/i.test(encoding);

/** Expands a body piece by piece, so that a reader which throws at its limit stops the expansion there. */
export async function readExpanded(encoding: string, read: Read, onChunk: (chunk: Buffer) => void): Promise<void> {
  const zlib = await import('node:zlib');

  function decoderFor(first: Buffer): Transform {
    const name = encoding.trim().toLowerCase();
    if (name === 'gzip' || name === 'x-gzip') return zlib.createGunzip();
    if (name === 'br') return zlib.createBrotliDecompress();
    // Some servers leave out zlib's header, whose first byte names method 8.
    if (name === 'deflate') return first.readUInt8() % 16 === 8 ? zlib.createInflate() : zlib.createInflateRaw();
    throw new ToolError(`The reply is compressed in a way that was not asked for. Use one of ${ACCEPTED_ENCODINGS}.`);
  }

  let decoder: Transform | undefined;
  await new Promise<void>((resolve, reject) => {
    function start(first: Buffer): Transform {
      const started = decoderFor(first).on('data', (chunk: Buffer) => {
        try {
          onChunk(chunk);
        } catch (error) {
          reject(error);
          started.destroy();
        }
      });
      finished(started).then(resolve, (error: unknown) =>
        reject(new ToolError(`The compressed reply is damaged (${codeOf(error)}). The request may have run.`)),
      );
      return started;
    }
    const reading = read((chunk) => {
      if (chunk.length === 0) return;
      decoder ??= start(chunk);
      decoder.write(chunk);
    });
    reading.then(
      () => (decoder ? decoder.end() : resolve()),
      // What arrived before a cut is still delivered.
      (error: unknown) => (decoder ? decoder.write('', () => reject(error)) : reject(error)),
    );
  }).finally(() => decoder?.destroy());
}
