import { unescape as percentDecode } from 'node:querystring';
import type { RemoteTransportSettings } from './settings.js';

export const hasAuthorization = (headers: object): boolean =>
  Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');

/** A user and password in the URL become a header, since `fetch` refuses such a URL. */
export function remoteTransport(
  type: RemoteTransportSettings['type'],
  address: string,
  given: Record<string, string>,
): RemoteTransportSettings {
  const url = new URL(address);
  const headers = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, value.trim()]));
  const hasUser = url.username !== '' || url.password !== '';
  if (hasUser && !hasAuthorization(headers)) {
    headers.Authorization = `Basic ${Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64')}`;
  }
  url.username = '';
  url.password = '';
  return { type, url: hasUser ? url.href : address.trim(), headers };
}
