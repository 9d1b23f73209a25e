import { listWithRest } from '../../core/wording.js';

export const HOW_TO_TRUST =
  'The user can trust it with toolpier trust --repository DIR, which lists it under "git.trusted" in the config, or with toolpier git --trust-repository.';

/** Puts each part on its own line, and leaves out the parts that do not apply. */
export function joinLines(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n');
}

export const listNames = (names: readonly string[]): string => listWithRest(names, 10);
