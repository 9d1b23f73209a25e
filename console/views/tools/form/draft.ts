// What a person has typed for a value, and the way from that to JSON and back.

import { messageOf } from '../../../../src/core/errors.js';
import { isJsonNumber, numberFrom, parseExact, stringifyExact } from '../../../../src/core/exact-json.js';
import { isJsonObject } from '../../../../src/core/json.js';
import { ANY_JSON, type Shape, type ShapeOf } from './shape.js';

/** Required objects are open from the start only to this depth, since one may contain itself. */
const OPEN_DEPTH = 3;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** An empty draft is a blank field, which is left out of the call. */
export interface Draft {
  /** What a blank field is to send on purpose. */
  readonly sends?: 'null' | 'empty' | undefined;
  /** For a choice, it is the value as JSON. */
  readonly text?: string;
  /** The value did not fit the field's control, so `text` holds it as JSON. */
  readonly isJson?: boolean;
  readonly items?: readonly Draft[];
  readonly fields?: ReadonlyMap<string, Draft>;
  readonly others?: readonly { name: string; draft: Draft }[];
  readonly variant?: number;
}

/** Where a field is, as the names and positions that lead to it. */
export type Path = readonly (string | number)[];

export interface Place {
  readonly path: Path;
  readonly isRequired: boolean;
}

export interface Fault {
  readonly path: Path;
  readonly message: string;
  readonly isMissing?: boolean;
}

export const labelOf = (path: Path): string =>
  path.map((step, at) => (typeof step === 'number' ? ` ${step + 1}` : `${at > 0 ? '.' : ''}${step}`)).join('');

export const isOpen = (draft: Draft, { path, isRequired }: Place): boolean =>
  draft.fields !== undefined || (isRequired && path.length <= OPEN_DEPTH);

export const isBlank = ({ text, items = [], fields }: Draft): boolean =>
  !text && !fields && items.every((item) => isBlank(item) && !item.sends);

/** A required field that can have only one value, such as the tag of a union, starts with it. */
export const textOf = (shape: Shape, { text, sends }: Draft, { isRequired }: Place): string =>
  text ??
  (isRequired && !sends && shape.kind === 'choice' && shape.values.length === 1 ? stringifyExact(shape.values[0]) : '');

/** Undefined for a blank field. What is wrong is added to `faults`. */
export function valueFrom(shape: Shape, draft: Draft, place: Place, faults: Fault[]): unknown {
  const { path, isRequired } = place;
  try {
    const value = typedValue(draft.isJson ? ANY_JSON : shape, draft, place, faults);
    if (value === undefined && isRequired) faults.push({ path, message: 'is required.', isMissing: true });
    return value;
  } catch (error) {
    faults.push({ path, message: messageOf(error) });
    return undefined;
  }
}

function typedValue(shape: Shape, draft: Draft, place: Place, faults: Fault[]): unknown {
  const { sends, items = [] } = draft;
  const text = textOf(shape, draft, place);
  if (sends === 'null') return null;
  if (shape.kind === 'either') return typedValue(shape.variants[draft.variant ?? 0] ?? ANY_JSON, draft, place, faults);
  if (sends === 'empty') return shape.kind === 'list' ? [] : '';
  if (shape.kind === 'object') return isOpen(draft, place) ? objectFrom(shape, draft, place.path, faults) : undefined;
  if (shape.kind === 'list') {
    if (isBlank(draft)) return undefined;
    const itemShape = shape.item();
    const values = items
      .map((item, at) => valueFrom(itemShape, item, { path: [...place.path, at], isRequired: true }, faults))
      .filter((value) => value !== undefined);
    return shape.takesOne && values.length === 1 ? values[0] : values;
  }
  if (shape.kind === 'text') return text || undefined;
  if (text.trim() === '') return undefined;
  if (shape.kind === 'json' || shape.kind === 'choice') return jsonFrom(text);
  if (!NUMBER.test(text.trim())) throw new Error(`must be a number, such as ${shape.kind === 'integer' ? 42 : 0.5}.`);
  return numberFrom(text.trim());
}

function objectFrom(shape: ShapeOf<'object'>, { fields, others = [] }: Draft, path: Path, faults: Fault[]): unknown {
  const values = new Map<string, unknown>();
  for (const { name, isRequired, shape: inner } of shape.properties) {
    const draft = fields?.get(name);
    if (draft || isRequired)
      values.set(name, valueFrom(inner(), draft ?? {}, { path: [...path, name], isRequired }, faults));
  }
  for (const [at, { name, draft }] of others.entries()) {
    const place = { path: [...path, 'entry', at], isRequired: true };
    if (!name && isBlank(draft)) continue;
    if (!name) faults.push({ path: place.path, message: 'needs a name.' });
    else if (values.get(name) !== undefined)
      faults.push({ path: place.path, message: `gives "${name}" a second time.` });
    else values.set(name, valueFrom(shape.other?.() ?? ANY_JSON, draft, place, faults));
  }
  return Object.fromEntries([...values].filter(([, value]) => value !== undefined));
}

export function jsonFrom(text: string): unknown {
  try {
    return parseExact(text);
  } catch (error) {
    throw new Error(`is not valid JSON, in which text needs double quotes: ${messageOf(error)}`);
  }
}

/** The draft that sends this very value. */
export function draftOf(shape: Shape, value: unknown): Draft {
  return fittingDraft(shape, value) ?? { text: stringifyExact(value, null, 2), isJson: true };
}

function fittingDraft(shape: Shape, value: unknown): Draft | undefined {
  if (value === null && shape.isNullable) return { sends: 'null' };
  switch (shape.kind) {
    case 'json':
      return { text: stringifyExact(value, null, 2) };
    case 'text':
      if (typeof value !== 'string') return undefined;
      return value ? { text: value } : { sends: 'empty' };
    case 'number':
    case 'integer':
      return isJsonNumber(value) ? { text: String(value) } : undefined;
    case 'choice': {
      const text = stringifyExact(value);
      return shape.values.some((one) => stringifyExact(one) === text) ? { text } : undefined;
    }
    case 'list': {
      const item = shape.item();
      if (!Array.isArray(value)) return shape.takesOne ? { items: [draftOf(item, value)] } : undefined;
      if (shape.takesOne && value.length === 1) return undefined;
      return value.length > 0 ? { items: value.map((one) => draftOf(item, one)) } : { sends: 'empty' };
    }
    case 'object':
      return isJsonObject(value) ? objectDraft(shape, Object.entries(value)) : undefined;
    case 'either': {
      const drafts = shape.variants.flatMap((one, variant) => {
        const draft = fittingDraft(one, value);
        return draft ? [{ ...draft, variant }] : [];
      });
      return drafts.sort((a, b) => misfitsIn(a) - misfitsIn(b))[0];
    }
  }
}

function objectDraft(shape: ShapeOf<'object'>, entries: [string, unknown][]): Draft {
  const fields = new Map<string, Draft>();
  const others = [];
  for (const [name, value] of entries) {
    const property = shape.properties.find((candidate) => candidate.name === name);
    if (property) fields.set(name, draftOf(property.shape(), value));
    else others.push({ name, draft: draftOf(shape.other?.() ?? ANY_JSON, value) });
  }
  return { fields, others };
}

const misfitsIn = ({ fields, others = [] }: Draft): number =>
  others.length + [...(fields?.values() ?? [])].filter(({ isJson }) => isJson).length;
