import { statfsSync } from 'node:fs';

const NEARLY_FULL_BYTES = 1 << 20;

export function isDiskFull(folder: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(folder);
  // Some network and virtual disks report no size at all.
  return blocks > 0 && bavail * bsize < NEARLY_FULL_BYTES;
}
