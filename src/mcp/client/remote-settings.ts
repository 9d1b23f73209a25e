import { unescape as decode } from 'node:querystring';
import type { RemoteTransportSettings } from '../../config/settings.js';
import { addSecret } from '../../system/redactor.js';
import { unavailable } from './connection.js';

/** Hides the credentials in a server's URL and headers, and refuses what Node.js would quote in an error of its own. */
export function checkRemote({ url, headers }: RemoteTransportSettings): void {
  if (!URL.canParse(url) || !/^https?:$/.test(new URL(url).protocol)) {
    throw unavailable('Its "url" is not valid. It must start with http:// or https://.');
  }
  const { username, password, searchParams } = new URL(url);
  for (const secret of [decode(password || username), ...searchParams.values()]) addSecret(secret);
  for (const [name, value] of Object.entries(headers)) {
    addSecret(value);
    // A server that quotes a token leaves out the scheme before it.
    addSecret(value.trim().replace(/^\w+ +/, ''));
    try {
      new Headers([[name, value]]);
    } catch {
      throw unavailable(`Its header "${name}" holds a character that HTTP does not allow, such as a line break.`);
    }
  }
}
