import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { stringifyExact } from '../../../../src/core/exact-json.js';
import { isJsonObject } from '../../../../src/core/json.js';
import type { CallResult } from '../../../../src/server/console/shapes/tools.js';
import { counted } from '../../../parts.js';
import { LongText } from './long-text.js';
import { Contents, ResourceLink } from './resource.js';

const BLOCKS_AT_ONCE = 50;

/** Each block of a tool's result in its order, and then the structured content. */
export function Result({ name, result }: { name: string; result: CallResult }): JSX.Element {
  const { content = [], structuredContent } = result;
  const [shown, setShown] = useState(BLOCKS_AT_ONCE);
  const structured = useMemo(() => stringifyExact(structuredContent, null, 2), [structuredContent]);
  return (
    <>
      {content.slice(0, shown).map((block, at) => (
        <Block key={at} name={name} block={block} />
      ))}
      {content.length > shown && (
        <button type="button" onClick={() => setShown(shown + BLOCKS_AT_ONCE)}>
          Show more of {counted(content.length, 'block')}
        </button>
      )}
      {structuredContent !== undefined && (
        <>
          <h4>Structured content</h4>
          <LongText label="Structured content" text={structured} file={`${name}.json`} />
        </>
      )}
      {content.length === 0 && structuredContent === undefined && <p class="facts">The tool returned nothing.</p>}
    </>
  );
}

function Block({ name, block }: { name: string; block: unknown }): JSX.Element {
  const { type, text, data, mimeType, resource, uri } = isJsonObject(block) ? block : ({} as Record<string, unknown>);
  if (type === 'text' && typeof text === 'string') return <LongText label="Result" text={text} file={`${name}.txt`} />;
  if (type === 'image' || type === 'audio') return <Contents name={name} contents={{ mimeType, blob: data }} />;
  if (type === 'resource' && isJsonObject(resource)) return <Contents name={name} contents={resource} />;
  if (type === 'resource_link' && isJsonObject(block) && typeof uri === 'string')
    return <ResourceLink uri={uri} link={block} />;
  return <LongText label="Result" text={stringifyExact(block, null, 2)} file={`${name}.json`} />;
}
