import type { JSX } from 'preact';
import { stringifyExact } from '../../../../src/core/exact-json.js';
import { labelOf, textOf } from './draft.js';
import type { FieldProps } from './field.js';

const PLACEHOLDERS = { null: 'null is sent', empty: 'An empty string is sent' };

/** The control for a value that has no parts. */
export function Input({
  shape,
  draft,
  place,
  onChange,
  id,
  isFaulty,
}: FieldProps & { id: string; isFaulty: boolean }): JSX.Element {
  const placeholder = draft.sends ? PLACEHOLDERS[draft.sends] : '';
  const common = {
    id,
    value: textOf(shape, draft, place),
    'aria-label': labelOf(place.path),
    'aria-required': place.isRequired,
    'aria-invalid': isFaulty,
    'aria-describedby': `${id}-fault ${id}-about`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange({ ...draft, text: currentTarget.value }),
  };
  if (shape.kind === 'choice')
    return (
      <select {...common}>
        <option value="">{placeholder}</option>
        {shape.values.map((value, at) => (
          <option key={at} value={stringifyExact(value)}>
            {(typeof value === 'string' && value) || stringifyExact(value)}
          </option>
        ))}
      </select>
    );
  // An input of the type "number" would round a long integer at a press of an arrow key.
  if (shape.kind === 'number' || shape.kind === 'integer')
    return <input {...common} autocomplete="off" placeholder={placeholder} />;
  return <textarea {...common} rows={1} spellcheck={false} autocapitalize="off" placeholder={placeholder} />;
}
