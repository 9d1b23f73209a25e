import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { setFilters } from './history.js';

const TYPING_PAUSE_MS = 300;

interface FieldProps {
  label: string;
  /** The parameter of the address that it shows and sets. */
  name: string;
  parameters: URLSearchParams;
}

/** Searches when the typing pauses, since each search reads the whole log. */
export function TextFilter({
  label,
  name,
  parameters,
  hint,
  suggestions = [],
}: FieldProps & { hint: string; suggestions?: string[] | undefined }): JSX.Element {
  const value = parameters.get(name) ?? '';
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === value) setTyped(undefined);
    if (typed === undefined || typed === value) return;
    const timer = setTimeout(() => setFilters({ [name]: typed }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, value]);
  return (
    <div class={`filter by-${name}`}>
      <label for={`filter-${name}`}>{label}</label>
      <input
        id={`filter-${name}`}
        type="search"
        list={`names-${name}`}
        placeholder={hint}
        autocomplete="off"
        value={typed ?? value}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <datalist id={`names-${name}`}>
        {suggestions.map((suggestion) => (
          <option key={suggestion} value={suggestion} />
        ))}
      </datalist>
    </div>
  );
}

interface ChoiceProps {
  label: string;
  name: string;
  value: string;
  /** From each value to its title. */
  options: ReadonlyMap<string, string>;
  choose(value: string): void;
}

/** A value that only the address has is shown as well, so that no filter applies unseen. */
export function Choice({ label, name, value, options, choose }: ChoiceProps): JSX.Element {
  return (
    <div class={`filter by-${name}`}>
      <label for={`filter-${name}`}>{label}</label>
      <select id={`filter-${name}`} value={value} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        {[...new Set([...options.keys(), value])].map((one) => (
          <option key={one} value={one}>
            {options.get(one) ?? one}
          </option>
        ))}
      </select>
    </div>
  );
}

export function ChoiceFilter({
  label,
  name,
  parameters,
  options,
}: FieldProps & { options: Iterable<[string, string]> }): JSX.Element {
  return (
    <Choice
      label={label}
      name={name}
      value={parameters.get(name) ?? ''}
      options={new Map([['', 'any'], ...options])}
      choose={(value) => setFilters({ [name]: value })}
    />
  );
}
