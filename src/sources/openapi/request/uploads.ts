import { constants } from 'node:fs';
import { ToolError } from '../../../core/errors.js';
import { explain } from '../../../system/disk/explain.js';
import { chunksOf, type OpenFile, withFileAt } from '../../../system/disk/open-file.js';
import { REMOTE_CALL_MS, watchingMounts } from '../../../system/disk/remote.js';
import type { HttpRequest } from '../../../system/http-client.js';

const MAX_FILES = 100;
const MAX_UPLOAD_BYTES = 2 * 2 ** 30;

export interface Upload {
  /** As the caller wrote it. */
  readonly typed: string;
  /** As the gateway confined it. */
  readonly real: string;
}

export interface Body {
  readonly mediaType: string;
  readonly pieces: readonly (string | Upload)[];
}

export interface UploadWatcher {
  readonly signal: AbortSignal;
  onProgress(): void;
  /** The HTTP client would report a file that cannot be read as a fault of the network. */
  onFailure(error: unknown): void;
}

type OpenUpload = Upload & OpenFile;
type Send<Reply> = (content: HttpRequest['body'], length?: number) => Promise<Reply>;

/** Runs `send` with a body's content. Its files are all opened first, and are read as they are sent. */
export function withContent<Reply>(body: Body | undefined, watcher: UploadWatcher, send: Send<Reply>): Promise<Reply> {
  const uploads = body?.pieces.filter((piece) => typeof piece !== 'string') ?? [];
  if (!body || uploads.length === 0) return send(body?.pieces.join(''));
  if (uploads.length > MAX_FILES)
    throw new ToolError(
      `A call may upload ${MAX_FILES} files, not ${uploads.length}. Send fewer at a time.`,
      'invalid',
    );

  const realPaths = uploads.map(({ real }) => real);
  return watchingMounts(realPaths, watcher.signal, REMOTE_CALL_MS, (signal) => {
    signal.addEventListener('abort', () => watcher.onFailure(signal.reason));
    return withOpen(uploads, [], (files) => {
      const pieces = body.pieces.flatMap((piece): (Buffer | OpenUpload)[] =>
        typeof piece === 'string' ? [Buffer.from(piece)] : files.splice(0, 1),
      );
      const length = pieces.reduce((sum, piece) => sum + (Buffer.isBuffer(piece) ? piece.length : piece.stats.size), 0);
      if (length <= MAX_UPLOAD_BYTES) return send(() => streamOf(pieces, watcher), length);
      const problem = `The upload has ${length} bytes, over the limit of ${MAX_UPLOAD_BYTES / 2 ** 30} GiB`;
      throw new ToolError(`${problem}. Send smaller files, or fewer at a time.`, 'invalid');
    });
  });
}

async function withOpen<Reply>(
  [upload, ...others]: readonly Upload[],
  opened: OpenUpload[],
  task: (files: OpenUpload[]) => Promise<Reply>,
): Promise<Reply> {
  if (!upload) return task(opened);
  try {
    return await withFileAt(upload.real, constants.O_RDONLY, (file) =>
      withOpen(others, [...opened, { ...upload, ...file }], task),
    );
  } catch (error) {
    throw explain(error, upload.typed);
  }
}

async function* streamOf(pieces: readonly (Buffer | OpenUpload)[], watcher: UploadWatcher): AsyncGenerator<Buffer> {
  for (const piece of pieces) {
    if (Buffer.isBuffer(piece)) yield piece;
    else yield* contentOf(piece, watcher);
  }
}

async function* contentOf({ handle, stats, typed }: OpenUpload, watcher: UploadWatcher): AsyncGenerator<Buffer> {
  try {
    let sent = 0;
    for await (const chunk of chunksOf(handle, 0, stats.size, watcher.signal)) {
      sent += chunk.length;
      watcher.onProgress();
      yield chunk;
    }
    if (sent < stats.size) throw new ToolError(`${typed} got shorter while it was sent. Call again once it is whole.`);
  } catch (error) {
    watcher.onFailure(explain(error, typed));
    throw error;
  }
}
