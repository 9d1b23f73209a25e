// What a built-in tool that returns a list gives a script in place of its text.
import type { StandardJSONSchemaV1 } from '@standard-schema/spec';
import { ToolError } from './errors.js';
import type { JsonObject } from './json.js';
import type { TextOutput } from './result.js';

export const MAX_DATA_CHARS = 64 << 20;
/** About what the keys and punctuation of one item take as JSON. */
const ITEM_CHARS = 32;

type Note = string | false | undefined;

export interface DataType<Data> {
  /** For the tool's `dataSchema`. */
  schema(): JsonObject;
  /** The answer to a call that has `wantsData`. The notes say what is missing from it, and why. */
  output(data: Data, ...notes: Note[]): TextOutput;
}

export type DataOf<Type> = Type extends DataType<infer Data> ? Data : never;

/** `describe` runs only when a signature is asked for, so that the start does not pay for it. */
export function defineData<Data extends object>(describe: () => StandardJSONSchemaV1<unknown, Data>): DataType<Data> {
  return {
    schema() {
      const schema = describe()['~standard'].jsonSchema.output({ target: 'draft-2020-12' });
      const notes = { type: 'array', items: { type: 'string' } };
      return { ...schema, properties: { ...(schema.properties as JsonObject), notes } };
    },
    output(data, ...given) {
      const notes = given
        .flatMap((note) => (note ? note.trim().split(/(?<=\])\n(?=\[)/) : []))
        .map((note) => note.replace(/^\[(.*)\]$/s, '$1'));
      return { parts: [], data: notes.length > 0 ? { ...data, notes } : data };
    },
  };
}

/** Data is never cut, since a script would take a part for the whole. Too much of it is refused. */
export class DataBudget {
  #left = MAX_DATA_CHARS;

  constructor(private readonly fix: string) {}

  /** Counts one item, whose texts have this many characters. */
  spend(chars: number): void {
    this.#left -= chars + ITEM_CHARS;
    if (this.#left < 0) throw tooMuchData(this.fix);
  }
}

export function tooMuchData(fix: string): ToolError {
  return new ToolError(`The result is more than the ${MAX_DATA_CHARS >> 20} MiB that a script can be given. ${fix}`);
}
