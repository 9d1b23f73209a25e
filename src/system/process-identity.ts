import { randomUUID } from 'node:crypto';
import { readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../core/errors.js';

/** Names the processes that share this one's process ids. Linux without /proc cannot tell, and matches no other. */
export function pidScope(): string {
  try {
    return process.platform === 'linux' ? `${hostname()} ${readlinkSync('/proc/self/ns/pid')}` : hostname();
  } catch {
    return randomUUID();
  }
}

export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
