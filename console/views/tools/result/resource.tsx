import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { isJsonObject, type JsonObject } from '../../../../src/core/json.js';
import { ask } from '../../../api.js';
import { Action, counted, Problem } from '../../../parts.js';
import { LongText } from './long-text.js';
import { Save } from './save.js';

const TEXT_TYPE = /^text\/|^application\/(.+\+)?(json|xml|yaml)\b/;

/** A resource's contents, an image or a sound. `name` names the saved file if there is no URI. */
export function Contents({ name, contents }: { name: string; contents: JsonObject }): JSX.Element {
  const { text, blob } = contents;
  const [uri, type] = [textIn(contents.uri), textIn(contents.mimeType)];
  const bytes = useMemo(() => bytesOf(blob), [blob]);
  const content = typeof text === 'string' ? text : bytes;
  const file = /[^/:]+$/.exec(uri)?.[0] ?? `${name}.${/\/(\w+)/.exec(type)?.[1] ?? 'bin'}`;
  const isText = bytes && TEXT_TYPE.test(type);
  const readable = useMemo(() => (isText ? new TextDecoder().decode(bytes) : text), [isText, bytes, text]);
  return (
    <div class="resource">
      <div class="line">
        {uri && <code>{uri}</code>}
        <span class="facts">{[type, bytes && counted(bytes.length, 'byte')].filter(Boolean).join(' · ')}</span>
        {content !== undefined && (
          <Save name={file} content={() => content}>
            Save
          </Save>
        )}
      </div>
      {typeof readable === 'string' && <LongText label={uri || 'Result'} text={readable} file={file} />}
      {bytes && <Media key={blob} type={type} base64={textIn(blob)} />}
      {content === undefined && <Problem>The server sent neither text nor valid base64 for this.</Problem>}
    </div>
  );
}

function Media({ type, base64 }: { type: string; base64: string }): JSX.Element | null {
  const [hasFailed, setFailed] = useState(false);
  const [plainType, kind] = /^(image|audio)\/[\w.+-]+/.exec(type) ?? [];
  if (!kind) return null;
  if (hasFailed) return <p class="note">The browser cannot open this {kind}. Save it to open it elsewhere.</p>;
  const common = { src: `data:${plainType};base64,${base64}`, onError: () => setFailed(true) };
  return kind === 'image' ? (
    <img {...common} alt="From the tool" />
  ) : (
    <audio {...common} controls aria-label="From the tool" />
  );
}

/** A resource that is read only on request, through toolpier and under its rules. */
export function ResourceLink({ uri, link }: { uri: string; link: JsonObject }): JSX.Element {
  const [read, setRead] = useState<JsonObject[]>();
  const title = textIn(link.title) || textIn(link.name);
  async function load(): Promise<void> {
    const { contents } = await ask<JsonObject>('resource', { uri });
    setRead([contents].flat().filter(isJsonObject));
  }
  return (
    <div class="resource">
      <div class="line">
        <strong>{title}</strong>
        {/^https?:\/\//i.test(uri) ? (
          <a href={uri} target="_blank" rel="noreferrer">
            {uri}
          </a>
        ) : (
          <code>{uri}</code>
        )}
        <span class="facts">{textIn(link.mimeType)}</span>
        <Action run={load}>Read</Action>
      </div>
      <small>{textIn(link.description)}</small>
      {read?.length === 0 && <p class="facts">The resource is empty.</p>}
      {read?.map((contents, at) => (
        <Contents key={at} name={title} contents={contents} />
      ))}
    </div>
  );
}

const textIn = (value: unknown): string => (typeof value === 'string' ? value : '');

function bytesOf(base64: unknown): Uint8Array<ArrayBuffer> | undefined {
  if (typeof base64 !== 'string') return undefined;
  try {
    const binary = atob(base64);
    return new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  } catch {
    return undefined;
  }
}
