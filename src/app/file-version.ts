import { statSync } from 'node:fs';

/** Differs after each edit or replacement of the file. */
export function versionOf(file: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(file);
    return `${ino}:${size}:${ctimeMs}`;
  } catch {
    return 'unreadable';
  }
}
