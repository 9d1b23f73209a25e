import { createContext, type JSX } from 'preact';
import { useContext, useId } from 'preact/hooks';
import { stringifyExact } from '../../../../src/core/exact-json.js';
import { type Draft, type Fault, isBlank, isOpen, labelOf, type Place } from './draft.js';
import { ListFields, ObjectFields } from './groups.js';
import { Input } from './input.js';
import { ANY_JSON, type Shape } from './shape.js';

const KIND_NAMES = {
  text: 'text',
  number: 'number',
  integer: 'integer',
  json: 'JSON',
  choice: 'choice',
  list: 'list',
  object: 'object',
  either: 'other',
};

export const Faults = createContext<readonly Fault[]>([]);

export interface FieldProps<Of = Shape> {
  shape: Of;
  draft: Draft;
  place: Place;
  onChange(draft: Draft): void;
}

/** One value: its name, its control, what a blank one sends, and what is wrong with it. */
export function Field({ isBare, ...props }: FieldProps & { isBare?: boolean }): JSX.Element {
  const { shape: whole, draft, place, onChange } = props;
  const id = useId();
  const label = labelOf(place.path);
  const fault = useContext(Faults).find(({ path }) => labelOf(path) === label);
  const chosen = whole.kind === 'either' ? (whole.variants[draft.variant ?? 0] ?? ANY_JSON) : whole;
  const shape = draft.isJson ? ANY_JSON : chosen;
  const inner = { shape, draft, place, onChange: (next: Draft) => onChange({ ...next, sends: undefined }) };
  const isGroup = shape.kind === 'list' || shape.kind === 'object';
  const isShut = shape.kind === 'object' && !isOpen(draft, place);
  const kind = shape.kind === 'list' && shape.takesOne ? 'one or more' : KIND_NAMES[shape.kind];
  const format = shape.format ? ` (${shape.format})` : '';
  const preset = whole.default === undefined ? '' : ` · default ${stringifyExact(whole.default)}`;
  const toggle = (sends: Draft['sends'], name: string): JSX.Element => (
    <button
      type="button"
      aria-label={`Send ${name} as ${label}`}
      aria-pressed={draft.sends === sends}
      onClick={() => onChange({ variant: draft.variant, sends: draft.sends === sends ? undefined : sends })}
    >
      Send {name}
    </button>
  );
  return (
    <div class={isBare ? 'field bare' : 'field'}>
      <div class="field-name">
        {!isBare && (
          <label for={id}>
            <code>{place.path.at(-1)}</code>
          </label>
        )}
        {!isBare && place.isRequired && <span class="required">required</span>}
        {!isBare && <small>{kind + format + preset}</small>}
        {whole.kind === 'either' && !draft.isJson && (
          <select
            aria-label={`Kind of ${label}`}
            value={draft.variant ?? 0}
            onChange={({ currentTarget }) => onChange({ variant: Number(currentTarget.value) })}
          >
            {whole.variants.map((variant, at) => (
              <option key={at} value={at}>
                {variantName(variant)}
              </option>
            ))}
          </select>
        )}
      </div>
      {!isBare && whole.description && <small id={`${id}-about`}>{whole.description}</small>}
      {!isGroup && <Input {...inner} id={id} isFaulty={fault !== undefined} />}
      {shape.kind === 'list' && !draft.sends && <ListFields {...inner} shape={shape} />}
      {shape.kind === 'object' && !isShut && !draft.sends && (
        <fieldset aria-label={label}>
          <ObjectFields {...inner} shape={shape} />
        </fieldset>
      )}
      <div class="field-actions">
        {isShut && (
          <button
            type="button"
            aria-label={`Fill in ${label}`}
            onClick={() => inner.onChange({ ...draft, fields: new Map() })}
          >
            Fill in
          </button>
        )}
        {shape.kind === 'object' && !isShut && !place.isRequired && (
          <button type="button" aria-label={`Leave out ${label}`} onClick={() => onChange({})}>
            Leave out
          </button>
        )}
        {isBlank(draft) && !isBare && shape.kind === 'text' && toggle('empty', '""')}
        {isBlank(draft) && shape.kind === 'list' && toggle('empty', '[]')}
        {isBlank(draft) && whole.isNullable && toggle('null', 'null')}
        {isBlank(draft) && isBare && shape.kind === 'text' && (fault || draft.sends) && toggle('empty', '""')}
      </div>
      {fault && (
        <p class="fault" id={`${id}-fault`}>
          {label} {fault.message}
        </p>
      )}
    </div>
  );
}

function variantName(shape: Shape): string {
  if (shape.kind !== 'object') return KIND_NAMES[shape.kind];
  const required = shape.properties.filter(({ isRequired }) => isRequired).map(({ name }) => name);
  return shape.title ?? (required.length > 0 ? `object with ${required.join(', ')}` : 'object');
}
