// A server's `demo://a` is served as `<server>+demo://a`. That is still a URI, a template stays a template, and the
// way back needs no memory, so a link that no list has can be read.
import { createHash } from 'node:crypto';
import type { Inventory } from '../../core/relay.js';
import type { Source } from '../../core/source.js';

/** Clients fetch web links themselves, and find an app's page by a `ui:` URI in `_meta`. */
const SCHEMES_THAT_CLIENTS_KNOW = /^(https?|ui):/i;

export function publicUri(source: Source, uri: string): string {
  return isMountedBare(source) || SCHEMES_THAT_CLIENTS_KNOW.test(uri) ? uri : tagOf(source) + uri;
}

/** The source's own form of a URI that has its tag. */
export function untagged(source: Source, uri: string): string | undefined {
  const tag = tagOf(source);
  return !isMountedBare(source) && uri.startsWith(tag) ? uri.slice(tag.length) : undefined;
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
