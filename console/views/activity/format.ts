import { stringifyExact } from '../../../src/core/exact-json.js';

const MINUTE_MS = 60_000;

export const INTERFACES = new Map([
  ['mcp', 'MCP'],
  ['rest', 'REST'],
  ['terminal', 'terminal'],
  ['console', 'console'],
  ['library', 'library'],
]);

/** Any value of a line. One that was written by hand may be of any type. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : (stringifyExact(value) ?? ''));

/** As in `2026-01-15 09:00:05`, in the browser's time zone. */
export function localSecond(time: number): string {
  const shifted = new Date(time - new Date(time).getTimezoneOffset() * MINUTE_MS);
  return (shifted.toJSON() ?? '').slice(0, 19).replace('T', ' ');
}

export const localMinute = (time: number): string => localSecond(time).slice(0, 16);

export function duration(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  return ms < 2 * MINUTE_MS ? `${Number((ms / 1000).toFixed(1))} s` : `${Math.round(ms / MINUTE_MS)} min`;
}
