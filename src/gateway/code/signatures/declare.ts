import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { References } from './references.js';
import { ANY_OBJECT, comment, key, oneLine, type Type, UNKNOWN } from './syntax.js';
import { type Detail, TooLong, TypeWriter } from './type-writer.js';

const DESCRIPTION_CHARS = 600;
const SCHEMA_CHARS = 4000;
/** A tool that is asked for alone gets this many times the room. */
const ROOM_ALONE = 4;

const WHOLE: Detail = { depth: 32, commentDepth: 32, commentChars: 200, members: 1000 };
/** Comments go first, then what is deeply nested, and last the optional properties. */
const DETAILS: readonly Detail[] = [
  WHOLE,
  { ...WHOLE, commentDepth: 1, commentChars: 100 },
  { ...WHOLE, commentDepth: 0 },
  ...[6, 4, 3, 2, 1].map((depth) => ({ depth, commentDepth: 0, commentChars: 0, members: 200 })),
  ...[60, 15].map((members) => ({ depth: 1, commentDepth: 0, commentChars: 0, members })),
];

export interface Signed {
  name: string;
  description: unknown;
  input: JsonObject;
  output: unknown;
}

/** Returns TypeScript that declares `tools`, with these tools in it. */
export function declareTools(tools: readonly Signed[]): string {
  const scale = tools.length === 1 ? ROOM_ALONE : 1;
  const named = new Map<string, string>();
  const methods = tools.flatMap(({ name, description, input, output }) => {
    const args = fitted(input, SCHEMA_CHARS * scale, named, ANY_OBJECT);
    const result = isJsonObject(output) ? fitted(output, SCHEMA_CHARS * scale, named, UNKNOWN) : undefined;
    const about = comment(typeof description === 'string' ? oneLine(description, DESCRIPTION_CHARS * scale) : '');
    const shortened = `// Shortened to fit.${scale === 1 ? ' Ask for this tool alone to see more.' : ''}`;
    return [
      about,
      args.isShortened || result?.isShortened ? shortened : '',
      `${key(name)}(args${needsArguments(input) ? '' : '?'}: ${args.text}): Promise<${result?.text ?? UNKNOWN.text}>;`,
    ].filter(Boolean);
  });
  const types = [...named].map(([name, text]) => `type ${name} = ${text};`);
  return ['declare const tools: {', ...methods, '};', ...types].join('\n');
}

/** Writes the schema in the most detail that fits `room`, and adds the types that it names to `named`. */
function fitted(schema: JsonObject, room: number, named: Map<string, string>, otherwise: Type) {
  const references = new References(schema);
  for (const detail of DETAILS) {
    const writeBeside = (taken: ReadonlyMap<string, string>) => {
      const writer = new TypeWriter(references, detail, taken, room);
      return { text: writer.write(schema).text, declarations: [...writer.declarations] };
    };
    try {
      const alone = writeBeside(new Map());
      // The tools of one server often have the same types, which are then declared once.
      const agrees = alone.declarations.every(([name, type]) => (named.get(name) ?? type) === type);
      const { text, declarations } = agrees ? alone : writeBeside(named);
      if (text.length + declarations.join().length > room) continue;
      for (const [name, type] of declarations) named.set(name, type);
      return { text, isShortened: detail !== WHOLE };
    } catch (error) {
      if (!(error instanceof TooLong)) throw error;
    }
  }
  return { text: otherwise.text, isShortened: true };
}

function needsArguments({ required, $ref, allOf, anyOf, oneOf }: JsonObject): boolean {
  return (Array.isArray(required) && required.length > 0) || Boolean($ref ?? allOf ?? anyOf ?? oneOf);
}
