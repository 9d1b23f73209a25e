import type { JSX, TargetedSubmitEvent } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { numberFrom, parseExact, stringifyExact } from '../src/core/exact-json.js';
import type { ToolView } from '../src/server/console/shapes/tools.js';
import { ask, messageOf } from './api.js';
import { Badge, Text } from './parts.js';

const SHOWN_CHARS = 100_000;

interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema | null>;
  required?: string[];
}

interface Result {
  isError?: boolean;
  content?: { type: string; text?: string; data?: string; mimeType?: string }[];
  structuredContent?: unknown;
}

type Kind = 'choice' | 'number' | 'text' | 'lines' | 'json';

/** A form for a tool's arguments, made from its schema, and the result of the call. */
export function ToolForm({ tool }: { tool: ToolView }): JSX.Element {
  const { properties = {}, required = [] } = tool.inputSchema as Schema;
  const fields = Object.entries(properties).map(([name, schema]) => ({ name, schema: schema ?? {} }));
  const [outcome, setOutcome] = useState<{ result?: Result; ms?: number; running?: AbortController }>({});
  const form = useRef<HTMLFormElement>(null);
  useEffect(
    () => form.current?.querySelector<HTMLElement>('textarea, input, select, button')?.focus({ preventScroll: true }),
    [],
  );

  async function call(data: FormData): Promise<Result> {
    const given = fields.flatMap(({ name, schema }, at) => {
      const typed = String(data.get(String(at)) ?? '');
      return typed === '' && !(required.includes(name) && kindOf(schema) === 'text')
        ? []
        : [[name, argumentOf(name, typed, kindOf(schema))]];
    });
    const running = new AbortController();
    setOutcome({ running });
    return ask<Result>('call', { name: tool.name, arguments: Object.fromEntries(given) }, running.signal);
  }

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    if (outcome.running) return;
    const began = performance.now();
    const result = await call(new FormData(event.currentTarget)).catch((error: unknown) => ({
      isError: true,
      content: [{ type: 'text', text: messageOf(error) }],
    }));
    setOutcome({ result, ms: Math.round(performance.now() - began) });
  }

  return (
    <form ref={form} onSubmit={submit}>
      {fields.map(({ name, schema }, at) => (
        <Field key={name} id={String(at)} name={name} schema={schema} isRequired={required.includes(name)} />
      ))}
      <div class="line">
        <button type="submit" class="primary" aria-busy={Boolean(outcome.running)}>
          Call
        </button>
        {outcome.running && (
          <button type="button" onClick={() => outcome.running?.abort()}>
            Cancel
          </button>
        )}
        <span role="status">
          {outcome.result && (
            <>
              <Badge tone={outcome.result.isError ? 'bad' : 'good'}>{outcome.result.isError ? 'error' : 'ok'}</Badge>{' '}
              <span class="facts">{outcome.ms} ms</span>
            </>
          )}
        </span>
      </div>
      {outcome.result && <Blocks result={outcome.result} />}
    </form>
  );
}

function Field({
  id,
  name,
  schema,
  isRequired,
}: {
  id: string;
  name: string;
  schema: Schema;
  isRequired: boolean;
}): JSX.Element {
  const kind = kindOf(schema);
  const hint = [schema.description, { lines: 'One a line', json: 'As JSON' }[kind as string]]
    .filter(Boolean)
    .join(' · ');
  const common = {
    id: `field-${id}`,
    name: id,
    required: isRequired && kind !== 'text',
    'aria-describedby': `hint-${id}`,
  };
  const placeholder = schema.default === undefined ? '' : `default: ${stringifyExact(schema.default)}`;
  return (
    <div class="field">
      <label for={common.id}>
        <code>{name}</code>
        {isRequired && <span class="facts"> required</span>}
      </label>
      {kind === 'choice' && (
        <select {...common}>
          <option value="">{placeholder}</option>
          {(schema.enum ?? [true, false]).map((value) => (
            <option key={String(value)} value={stringifyExact(value)}>
              {String(value)}
            </option>
          ))}
        </select>
      )}
      {kind === 'number' && <input {...common} type="number" step="any" placeholder={placeholder} />}
      {kind !== 'choice' && kind !== 'number' && (
        <textarea {...common} rows={1} spellcheck={false} placeholder={placeholder} />
      )}
      <small id={`hint-${id}`}>{hint}</small>
    </div>
  );
}

function Blocks({ result: { content = [], structuredContent } }: { result: Result }): JSX.Element {
  const isPicture = (block: (typeof content)[number]): boolean =>
    block.type === 'image' && /^image\/(png|jpeg|gif|webp)$/.test(block.mimeType ?? '');
  const texts = content
    .filter((block) => !isPicture(block))
    .map((block) => (typeof block.text === 'string' ? block.text : stringifyExact(block, null, 2)));
  const text = texts.join('\n') || (structuredContent === undefined ? '' : stringifyExact(structuredContent, null, 2));
  return (
    <>
      {text && (
        <Text label="Result">
          {text.length > SHOWN_CHARS
            ? `${text.slice(0, SHOWN_CHARS)}\n[${text.length - SHOWN_CHARS} more characters]`
            : text}
        </Text>
      )}
      {content.filter(isPicture).map(({ mimeType, data }) => (
        <img key={data} alt="From the tool" src={`data:${mimeType};base64,${data}`} />
      ))}
    </>
  );
}

function kindOf(schema: Schema): Kind {
  const [type] = [schema.type].flat().filter((one) => one !== 'null');
  if (Array.isArray(schema.enum) || type === 'boolean') return 'choice';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'array' && schema.items?.type === 'string') return 'lines';
  return type === 'string' ? 'text' : 'json';
}

function argumentOf(name: string, typed: string, kind: Kind): unknown {
  if (kind === 'text') return typed;
  if (kind === 'number') return /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(typed) ? numberFrom(typed) : Number(typed);
  if (kind === 'lines') return typed.split(/\r?\n/).filter(Boolean);
  try {
    return parseExact(typed);
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${messageOf(error)}`);
  }
}
