import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

/** The whole console in one response, so that there is nothing else to load, nor to keep behind the credential. */
export function consolePage(): { html: string; policy: string } {
  // This module is built into a folder beside the console's.
  const [script = '', style = ''] = ['main.js', 'main.css'].map((name) =>
    readFileSync(new URL(`../console/${name}`, import.meta.url), 'utf8'),
  );
  const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "connect-src 'self'",
    'img-src data:',
    'media-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  const head =
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">';
  return {
    policy,
    html: `<!doctype html><html lang="en"><head>${head}<title>toolpier</title><style>${style}</style></head><body><script type="module">${script}</script></body></html>`,
  };
}
