import { proxyLogins } from '../../system/http/proxies.js';

/** Programs quote the proxy that they were handed. A login may arrive in pieces, so what could begin one is held back. */
export function hidingProxyLogins(decode: (chunk?: Buffer) => string): (chunk?: Buffer) => string {
  const replacements = proxyLogins().flatMap(({ login, credential }) => [
    { secret: `${login}@`, shown: '[hidden]@' },
    { secret: `Basic ${credential}`, shown: 'Basic [hidden]' },
  ]);
  if (replacements.length === 0) return decode;
  let held = '';
  return (chunk) => {
    const text = replacements.reduce((rest, { secret, shown }) => rest.replaceAll(secret, shown), held + decode(chunk));
    const heldChars = chunk ? Math.max(...replacements.map(({ secret }) => overlap(text, secret))) : 0;
    held = text.slice(text.length - heldChars);
    return text.slice(0, text.length - heldChars);
  };
}

/** How many characters at the end of `text` begin `secret`. */
function overlap(text: string, secret: string): number {
  let length = secret.length - 1;
  while (!text.endsWith(secret.slice(0, length))) length--;
  return length;
}
