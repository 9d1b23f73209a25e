// No form library fits: JSON Forms compiles schemas with `eval`, which the page's policy forbids, and both it and
// react-jsonschema-form hold numbers as doubles, which round a long integer.
import type { JSX, TargetedSubmitEvent } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { stringifyExact } from '../../../../src/core/exact-json.js';
import { isJsonObject, type JsonObject } from '../../../../src/core/json.js';
import type { ToolDetails } from '../../../../src/server/console/shapes/tools.js';
import { Problem } from '../../../parts.js';
import { Kept, useKept } from '../kept.js';
import { type Draft, draftOf, type Fault, labelOf, valueFrom } from './draft.js';
import { Faults, Field } from './field.js';
import { ObjectFields } from './groups.js';
import { Input } from './input.js';
import { ANY_JSON, argumentsShape } from './shape.js';

const TOP = { path: [], isRequired: true };
const AS_JSON = { path: ['arguments'], isRequired: true };

/** By the tool's name. */
const drafts = new Kept<Draft>();

interface ToolFormProps {
  tool: ToolDetails;
  isRunning: boolean;
  onCall(args: JsonObject): void;
}

/** A tool's arguments, as fields made from its schema or as JSON. */
export function ToolForm({ tool, isRunning, onCall }: ToolFormProps): JSX.Element {
  const shape = useMemo(() => argumentsShape(tool.inputSchema, tool.unlisted), [tool]);
  const draft = useKept(drafts).get(tool.name) ?? {};
  const setDraft = (next: Draft): void => drafts.set(tool.name, next);
  const [refusals, setRefusals] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus(), [refusals]);

  const faults: Fault[] = [];
  const place = draft.isJson || shape.kind !== 'object' ? AS_JSON : TOP;
  const args = valueFrom(shape, draft, place, faults);
  if (args !== undefined && !isJsonObject(args))
    faults.push({ path: place.path, message: 'must be a JSON object, such as {"name": "value"}.' });
  const shown = refusals > 0 ? faults : [];

  function submit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (isRunning) return;
    setRefusals(faults.length > 0 ? refusals + 1 : 0);
    if (faults.length === 0 && isJsonObject(args)) onCall(args);
  }

  function switchTo(isJson: boolean): void {
    if (isJson === Boolean(draft.isJson)) return;
    // What cannot be read would be lost on the way.
    const isReadable = faults.every(({ isMissing }) => isMissing);
    setRefusals(isReadable ? 0 : refusals + 1);
    if (isReadable)
      setDraft(isJson ? { isJson, text: stringifyExact(args ?? {}, null, 2) } : draftOf(shape, args ?? {}));
  }

  const props = { shape, draft, place, onChange: setDraft };
  return (
    <form ref={form} class="tool-form" onSubmit={submit}>
      <div class="line">
        <h3>Arguments</h3>
        <div class="modes">
          <button type="button" aria-pressed={!draft.isJson} onClick={() => switchTo(false)}>
            Form
          </button>
          <button type="button" aria-pressed={Boolean(draft.isJson)} onClick={() => switchTo(true)}>
            JSON
          </button>
        </div>
      </div>
      <Faults.Provider value={shown}>
        {draft.isJson && <Input {...props} shape={ANY_JSON} id="json-arguments" isFaulty={shown.length > 0} />}
        {!draft.isJson && (shape.kind === 'object' ? <ObjectFields {...props} shape={shape} /> : <Field {...props} />)}
      </Faults.Provider>
      {!draft.isJson && shape.kind === 'object' && shape.properties.length === 0 && (
        <p class="facts">This tool lists no arguments.</p>
      )}
      {shown.length > 0 && (
        <Problem>
          {['Nothing was sent.', ...shown.map(({ path, message }) => `${labelOf(path)} ${message}`)].join('\n')}
        </Problem>
      )}
      <button type="submit" class="primary" aria-busy={isRunning}>
        Call
      </button>
    </form>
  );
}
