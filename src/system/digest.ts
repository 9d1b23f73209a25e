import { createHash } from 'node:crypto';
import { canonicalJson } from '../core/json.js';

export function digestOf(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex');
}
