import { numberFrom, stringifyExact } from '../../../core/exact-json.js';
import type { Operation, Parameter } from '../operation.js';
import { hasType, schemaOfArgument } from '../request/argument-schema.js';
import type { Reply } from '../request/redirects.js';

const LINK = /<([^<>]*)>((?:"[^"]*"|[^"<])*)/g;
const RELATION = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i;

/** Tells of the next page that a `Link` names. A model cannot open a link, so it is given the arguments. */
export function nextPageNote({ response, request }: Reply, operation: Operation, baseUrl: URL): string | undefined {
  const links = response.header('link');
  const next = links && nextLinkIn(links, request.url);
  if (!next) return undefined;
  const total = response.header('x-total-count') ?? '';
  const news = `There is a next page${/^\d+$/.test(total) ? `, of ${total} items in all` : ''}.`;

  const query = new URLSearchParams([...next.searchParams].filter(([name]) => !baseUrl.searchParams.has(name)));
  const changed = [...new Set(query.keys())].filter(
    (name) => String(query.getAll(name)) !== String(request.url.searchParams.getAll(name)),
  );
  const parameters = operation.parameters.filter(({ name, in: place }) => place === 'query' && changed.includes(name));
  if (changed.length === 0 || parameters.length < changed.length)
    return `${news} Its link is ${next.origin}${next.pathname}${query.size > 0 ? `?${query}` : ''}`;
  const args = parameters.map((parameter) => [parameter.argument, argumentFrom(query, parameter, operation)]);
  return `${news} Call again with ${stringifyExact(Object.fromEntries(args))} and the other arguments unchanged.`;
}

function nextLinkIn(header: string, base: URL): URL | undefined {
  for (const [, href = '', attributes = ''] of header.matchAll(LINK)) {
    const [, quoted, bare] = RELATION.exec(attributes) ?? [];
    const isNext = (quoted ?? bare ?? '').toLowerCase().split(/\s+/).includes('next');
    if (isNext && URL.canParse(href, base.href)) return new URL(href, base);
  }
  return undefined;
}

/** In the type that the tool's schema asks for. */
function argumentFrom(query: URLSearchParams, parameter: Parameter, operation: Operation): unknown {
  const { name, explode } = parameter;
  const schema = schemaOfArgument(operation, parameter);
  const texts = query.getAll(name);
  if (!hasType(schema, 'array')) return typed(texts[0] ?? '', schema);
  return texts.flatMap((text) => (explode ? [text] : text.split(','))).map((text) => typed(text, schema.items));
}

function typed(text: string, schema: unknown): unknown {
  if (hasType(schema, 'integer', 'number') && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) return numberFrom(text);
  return hasType(schema, 'boolean') && /^(true|false)$/.test(text) ? text === 'true' : text;
}
