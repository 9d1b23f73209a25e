import { objectOf } from '../../../core/json.js';
import { withoutLastSlash } from './base-url.js';
import type { Listed, Spec } from './spec.js';
import { listOf, textOf, textsOf } from './values.js';

/** The spec's first server. One that names none is served from where it lies. */
export function serverUrlOf(spec: Spec, listed: readonly Listed[], location: URL): string | undefined {
  const isRemote = location.protocol !== 'file:';
  if (!spec.isSwagger) {
    const [first] = urlsOf(spec, spec.root.servers);
    // A local operation may lie in a file that a tool can write, so it never decides where credentials go.
    return first ?? (isRemote ? (standInOf(spec, listed) ?? '/') : undefined);
  }
  const basePath = (textOf(spec.root.basePath) ?? '').replace(/^\/*/, '/');
  const host = textOf(spec.root.host)?.replace(/\/$/, '');
  if (host === undefined) return isRemote ? basePath : undefined;
  if (/^https?:\/\//.test(host)) return host + basePath;
  const schemes = textsOf(spec.root.schemes);
  const isPlain = schemes.length > 0 ? schemes.includes('http') : location.protocol === 'http:';
  return `${isPlain && !schemes.includes('https') ? 'http' : 'https'}://${host}${basePath}`;
}

/** Returns a function that gives an operation's servers, or undefined if it is on one of the spec's. */
export function ownServersIn(spec: Spec, listed: readonly Listed[]): (one: Listed) => string[] | undefined {
  const declared = urlsOf(spec, spec.root.servers);
  const shared = new Set((declared.length > 0 ? declared : [standInOf(spec, listed) ?? '/']).map(withoutLastSlash));
  return (one) => {
    const own = ownUrlsOf(spec, one);
    return own.length === 0 || own.some((url) => shared.has(withoutLastSlash(url))) ? undefined : own;
  };
}

/** The first operation's server, if every operation names one. */
function standInOf(spec: Spec, listed: readonly Listed[]): string | undefined {
  const servers = listed.map((one) => ownUrlsOf(spec, one)[0]);
  return servers.includes(undefined) ? undefined : servers[0];
}

function ownUrlsOf(spec: Spec, { operation, item }: Listed): string[] {
  const own = urlsOf(spec, operation?.servers);
  return own.length > 0 ? own : urlsOf(spec, item.servers);
}

function urlsOf(spec: Spec, servers: unknown): string[] {
  return listOf(servers).flatMap((server) => {
    const { url, variables } = objectOf(server);
    spec.countVisits(textOf(url)?.length ?? 1);
    const withDefault = (placeholder: string, name: string): string => {
      const variable = objectOf(objectOf(variables)[name]);
      const value = variable.default ?? listOf(variable.enum)[0];
      const text = typeof value === 'string' || typeof value === 'number' ? String(value) : placeholder;
      spec.countVisits(text.length);
      return text;
    };
    return (
      textOf(url)
        ?.trim()
        .replace(/\{([^{}]+)\}/g, withDefault) ?? []
    );
  });
}
