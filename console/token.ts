import { tokensInQuery } from '../src/server/console/shapes/token.js';

const TRY_MS = 5000;

let token = '';

/** The token is escaped, since a header cannot hold every character. */
export const authorization = (given = token): { authorization: string } => ({
  authorization: `Bearer ${encodeURIComponent(given)}`,
});

export const hasToken = (): boolean => token !== '';

/** Finds the token in the address. One that was pasted there as it is may hold `%`, `&` or `#`, so each reading is tried. */
export async function findToken(): Promise<void> {
  const parts = location.href.split('#');
  const readings = parts.flatMap((_, at) =>
    tokensInQuery(parts.slice(0, at + 1).join('#')).map((text) => ({ text, view: parts.slice(at + 1).join('#') })),
  );
  token = readings[0]?.text ?? '';
  if (readings.length < 2) return;
  for (const { text, view } of readings) {
    if (await isRefused(text)) continue;
    token = text;
    history.replaceState(null, '', addressWith(text, view && `#${view}`));
    return;
  }
}

/** Takes a token, or a whole address with one, and stays at the same view. */
export function openWith(pasted: string): void {
  const typed = /^https?:.*?[?&]token=(.*)/.exec(pasted)?.[1];
  history.replaceState(
    null,
    '',
    typed ? `?token=${typed}${typed.includes('#') ? '' : location.hash}` : addressWith(pasted, location.hash),
  );
  location.reload();
}

const addressWith = (text: string, hash: string): string => `?token=${encodeURIComponent(text)}${hash}`;

function isRefused(text: string): Promise<boolean> {
  return fetch('console/state', { headers: authorization(text), signal: AbortSignal.timeout(TRY_MS) }).then(
    ({ status }) => status === 401,
    () => false,
  );
}
