import type { Override } from './tool.js';

/** By the source's own names for its tools. */
export type Overrides = Readonly<Record<string, Override>>;

export function overrideOf(ownName: string, overrides: Overrides | undefined): Override | undefined {
  return overrides && Object.hasOwn(overrides, ownName) ? overrides[ownName] : undefined;
}
