// A server's `demo://a` is served as `<server>+demo://a`. That is still a URI, a template stays a template, and the
// way back needs no memory, so a link that no list has can be read. An app's page must keep its scheme, so
// `ui://a` is served as `ui://<server>+a`.
import { createHash } from 'node:crypto';
import type { Inventory } from '../../core/relay.js';
import type { Source } from '../../core/source.js';
import { pagesOf } from '../../mcp/extensions/apps.js';

const PAGE_SCHEME = /^ui:\/\//i;
/** Clients fetch web links themselves, and know a page by its scheme. */
const SCHEMES_THAT_CLIENTS_KNOW = /^(https?|ui):/i;

export function publicUri(source: Source, uri: string): string {
  if (isMountedBare(source)) return uri;
  return SCHEMES_THAT_CLIENTS_KNOW.test(uri) ? taggedPageUri(source, uri) : tagOf(source) + uri;
}

/** Leaves any URI but a page's as it is. */
export function taggedPageUri(source: Source, uri: string): string {
  return uri.replace(PAGE_SCHEME, (scheme) => scheme + tagOf(source));
}

/** The source's own form of a page's URI that has its tag. Clients and rules may use either. */
export function plainPageUri(source: Source, uri: string): string | undefined {
  const scheme = PAGE_SCHEME.exec(uri)?.[0];
  if (!scheme) return undefined;
  const start = scheme + tagOf(source);
  return uri.startsWith(start) ? scheme + uri.slice(start.length) : undefined;
}

/** The source's own form of a URI that has its tag. */
export function untagged(source: Source, uri: string): string | undefined {
  const tag = tagOf(source);
  return !isMountedBare(source) && uri.startsWith(tag) ? uri.slice(tag.length) : plainPageUri(source, uri);
}

export function isMountedBare(source: Source): boolean {
  return !source.prefix?.text;
}

export function isListed({ resources, resourceTemplates }: Inventory, uri: string): boolean {
  return (
    resources.some((resource) => resource.uri === uri) ||
    resourceTemplates.some(({ uriTemplate }) => uriTemplate === uri)
  );
}

/** A server need not list a page that one of its tools names. */
export function isPageOf(source: Source, uri: string): boolean {
  return PAGE_SCHEME.test(uri) && source.tools().some(({ relayed }) => relayed && pagesOf(relayed).includes(uri));
}

/** By the fixed text before a template's first variable, which is enough to tell servers apart. */
export function fitsTemplate({ resourceTemplates }: Inventory, uri: string): boolean {
  return resourceTemplates.some(({ uriTemplate }) => uri.startsWith(uriTemplate.split('{', 1)[0] ?? ''));
}

/** A name that a scheme cannot spell gets a digest, so that `a_b` and `a-b` stay apart. */
function tagOf({ name }: Source): string {
  if (/^[a-z][a-z\d.-]*$/.test(name)) return `${name}+`;
  const spelt = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .replace(/^(?![a-z])/, 'x');
  return `${spelt}.${createHash('sha256').update(name).digest('hex').slice(0, 6)}+`;
}
