import { withoutLastSlash } from './base-url.js';
import type { Listed, Spec } from './spec.js';
import { listOf, objectOf, textOf, textsOf } from './values.js';

/** The spec's first server. One that names none is served from where it lies. */
export function serverUrlOf(spec: Spec, listed: readonly Listed[], location: URL): string | undefined {
  const isRemote = location.protocol !== 'file:';
  if (!spec.isSwagger) {
    const [first] = urlsOf(spec, spec.root.servers);
    const ofOperations = listed.map((one) => ownUrlsOf(spec, one)[0]);
    return first ?? (ofOperations.includes(undefined) ? undefined : ofOperations[0]) ?? (isRemote ? '/' : undefined);
  }
  const basePath = (textOf(spec.root.basePath) ?? '').replace(/^\/*/, '/');
  const host = textOf(spec.root.host)?.replace(/\/$/, '');
  if (host === undefined) return isRemote ? basePath : undefined;
  if (/^https?:\/\//.test(host)) return host + basePath;
  const schemes = textsOf(spec.root.schemes);
  const isPlain = schemes.length > 0 ? schemes.includes('http') : location.protocol === 'http:';
  return `${isPlain && !schemes.includes('https') ? 'http' : 'https'}://${host}${basePath}`;
}

/** Undefined for an operation that the spec's own servers have. */
export function ownServersOf(spec: Spec, listed: Listed, serverUrl: string | undefined): string[] | undefined {
  const own = ownUrlsOf(spec, listed);
  if (own.length === 0) return undefined;
  const shared = new Set([serverUrl ?? '/', ...urlsOf(spec, spec.root.servers)].map(withoutLastSlash));
  return own.some((url) => shared.has(withoutLastSlash(url))) ? undefined : own;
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
