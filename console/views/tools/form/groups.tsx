// The fields of values that have parts.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../../parts.js';
import { labelOf } from './draft.js';
import { Field, type FieldProps } from './field.js';
import { ANY_JSON, isScalar, type Property, type ShapeOf } from './shape.js';

/** A program or an API can have hundreds of optional arguments. Those past this many are looked up by name. */
const OPTIONAL_SHOWN = 15;

export function ListFields({ shape, draft, place: { path }, onChange }: FieldProps<ShapeOf<'list'>>): JSX.Element {
  const itemShape = shape.item();
  const { items = isScalar(itemShape) ? [{}] : [] } = draft;
  const added = itemShape.kind === 'object' ? { fields: new Map() } : {};
  return (
    <fieldset aria-label={labelOf(path)}>
      {items.map((item, at) => (
        <Row
          key={at}
          label={labelOf([...path, at])}
          onRemove={() => onChange({ ...draft, items: items.toSpliced(at, 1) })}
        >
          <Field
            isBare
            shape={itemShape}
            draft={item}
            place={{ path: [...path, at], isRequired: true }}
            onChange={(next) => onChange({ ...draft, items: items.with(at, next) })}
          />
        </Row>
      ))}
      <button
        type="button"
        class="add"
        aria-label={`Add to ${labelOf(path)}`}
        onClick={() => onChange({ ...draft, items: [...items, added] })}
      >
        Add an item
      </button>
    </fieldset>
  );
}

export function ObjectFields(props: FieldProps<ShapeOf<'object'>>): JSX.Element {
  const { shape, draft, place, onChange } = props;
  const [filter, setFilter] = useState('');
  const folded = new Set(shape.properties.filter(({ isRequired }) => !isRequired).slice(OPTIONAL_SHOWN));
  const found = [...folded].filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  // One that has been filled in is sent, so it stays in sight.
  const shown = new Set(filter ? found.slice(0, OPTIONAL_SHOWN) : []);
  const fieldOf = ({ name, isRequired, shape: inner }: Property): JSX.Element => (
    <Field
      key={name}
      shape={inner()}
      draft={draft.fields?.get(name) ?? {}}
      place={{ path: [...place.path, name], isRequired }}
      onChange={(next) => onChange({ ...draft, fields: new Map(draft.fields).set(name, next) })}
    />
  );
  return (
    <>
      {shape.properties.filter((property) => !folded.has(property)).map(fieldOf)}
      {folded.size > 0 && (
        <div class="field">
          <input
            type="search"
            aria-label={`Find more arguments ${labelOf(place.path)}`.trim()}
            placeholder={`Find among ${counted(folded.size, 'more argument')}`}
            value={filter}
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
          <small>{found.map(({ name }) => name).join(', ') || 'No argument has that in its name.'}</small>
        </div>
      )}
      {[...folded].filter((property) => shown.has(property) || draft.fields?.has(property.name)).map(fieldOf)}
      <OtherFields {...props} />
    </>
  );
}

/** The entries of an object whose names the person chooses. */
function OtherFields({ shape, draft, place, onChange }: FieldProps<ShapeOf<'object'>>): JSX.Element {
  const { others = [] } = draft;
  const change = (next: typeof others): void => onChange({ fields: new Map(), ...draft, others: next });
  return (
    <>
      {others.map((other, at) => {
        const path = [...place.path, 'entry', at];
        return (
          <Row key={at} label={labelOf(path)} onRemove={() => change(others.toSpliced(at, 1))}>
            <input
              aria-label={`Name of ${labelOf(path)}`}
              placeholder="Name"
              value={other.name}
              onInput={({ currentTarget }) => change(others.with(at, { ...other, name: currentTarget.value }))}
            />
            <Field
              isBare
              shape={shape.other?.() ?? ANY_JSON}
              draft={other.draft}
              place={{ path, isRequired: true }}
              onChange={(next) => change(others.with(at, { ...other, draft: next }))}
            />
          </Row>
        );
      })}
      {shape.other && (
        <button
          type="button"
          class="add"
          aria-label={`Add an entry to ${labelOf(place.path) || 'the arguments'}`}
          onClick={() => change([...others, { name: '', draft: {} }])}
        >
          Add an entry
        </button>
      )}
    </>
  );
}

function Row({
  label,
  onRemove,
  children,
}: {
  label: string;
  onRemove(): void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="field-row">
      {children}
      <button type="button" aria-label={`Remove ${label}`} title="Remove" onClick={onRemove}>
        ×
      </button>
    </div>
  );
}
