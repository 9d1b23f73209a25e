// What passes between toolpier and the browser of somebody who logs in.
import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { LINK_MINUTES, LOGIN_PATH } from '../../credentials/oauth/login-links.js';
import { digestOf } from '../../system/digest.js';
import { type Exchange, HttpError } from '../http/exchange.js';

const MAX_FORM_BYTES = 16 << 10;
const STYLE = 'body{font:1rem/1.5 system-ui;max-width:34rem;margin:4rem auto;padding:0 1rem}input,button{font:inherit}';

export function protect({ response }: Exchange): void {
  response
    .setHeader('cache-control', 'no-store')
    // With "no-referrer" a browser would hide the origin of the form, too.
    .setHeader('referrer-policy', 'same-origin')
    .setHeader('content-security-policy', "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'");
}

export function askForToken(exchange: Exchange, server: string, caller: string): void {
  const [entry, name] = [server, caller].map(escaped);
  exchange.html(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Log in to ${entry}</title><style>${STYLE}</style>
<h1>Log in to ${entry}</h1>
<p>This link is for <b>${name}</b>. To show that this is you, enter the token that your MCP client uses for toolpier.
If somebody else sent you this link or a token, close this page.</p>
<form method="post"><label>Your token <input name="token" type="password" required autofocus></label>
<button>Continue</button></form></html>
`);
}

export async function tokenInForm(exchange: Exchange): Promise<string> {
  if (!(Number(exchange.header('content-length')) <= MAX_FORM_BYTES))
    throw new HttpError(413, `The form needs a Content-Length of at most ${MAX_FORM_BYTES}.`);
  return new URLSearchParams(await text(exchange.request)).get('token')?.trim() ?? '';
}

/** A value for the cookie by which a browser is known again, and the digest to keep of it. */
export function newMark(): { mark: string; digest: string } {
  const mark = randomBytes(24).toString('base64url');
  return { mark, digest: digestOf(mark) };
}

export function sendOn(
  exchange: Exchange,
  page: string,
  visit: { key: string; mark: string },
  publicUrl: string,
): void {
  const { protocol, pathname } = new URL(publicUrl + LOGIN_PATH);
  const attributes = `Path=${pathname}; Max-Age=${LINK_MINUTES * 60}; HttpOnly; SameSite=Lax`;
  const cookie = `${cookieName(visit.key)}=${visit.mark}; ${attributes}${protocol === 'https:' ? '; Secure' : ''}`;
  exchange.response.setHeader('set-cookie', cookie).setHeader('location', page);
  exchange.empty(303);
}

export function hasMark(exchange: Exchange, key: string, digest: string): boolean {
  const cookies = (exchange.header('cookie') ?? '').split(';').map((cookie) => cookie.trim().split('='));
  return cookies.some(([name, value = '']) => name === cookieName(key) && digestOf(value) === digest);
}

/** One for each account, so that a person can log in to two servers at once. */
const cookieName = (key: string): string => `toolpier-login-${key.slice(0, 16)}`;

const escaped = (words: string): string => words.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
