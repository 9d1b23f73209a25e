// People paste a token into the address as it stands in their config, and programs escape it. Both must work.

/** A text as it stands, and with its percent escapes undone. */
export function readingsOf(text: string): string[] {
  try {
    return [text, decodeURIComponent(text)];
  } catch {
    return [text];
  }
}

/** What the token in this address may be: all that follows `token=`, or the value of that parameter. */
export function tokensInQuery(address: string): string[] {
  const typed = /[?&]token=(.*)/.exec(address)?.[1];
  if (!typed) return [];
  return [...new Set([...readingsOf(typed), new URLSearchParams(`token=${typed}`).get('token') ?? ''])];
}
