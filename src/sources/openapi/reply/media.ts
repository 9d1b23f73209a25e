import type { ContentBlock } from '../../../core/result.js';
import { essenceOf } from '../../../system/media-types.js';

/** The images that models take. One that is given another kind, or a wrong type, refuses the whole request. */
const IMAGE_STARTS: readonly [mimeType: string, start: RegExp][] = [
  ['image/png', /^\x89PNG\r\n/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
];
const LONGEST_START = 12;

/** A reply that is not text, as an image, a sound or else an embedded resource. */
export function mediaBlockOf(bytes: Buffer, contentType: string, name: string): ContentBlock {
  const data = bytes.toString('base64');
  const start = bytes.toString('latin1', 0, LONGEST_START);
  const [imageType] = IMAGE_STARTS.find(([, pattern]) => pattern.test(start)) ?? [];
  if (imageType) return { type: 'image', data, mimeType: imageType };
  const mimeType = essenceOf(contentType) || 'application/octet-stream';
  if (mimeType.startsWith('audio/')) return { type: 'audio', data, mimeType };
  // The request's own address may hold a key.
  return { type: 'resource', resource: { uri: `reply:${encodeURIComponent(name)}`, mimeType, blob: data } };
}
