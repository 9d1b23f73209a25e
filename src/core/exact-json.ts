// JSON whose numbers keep their digits. Use it in place of `JSON` for whatever a client, a server or a tool wrote.
// The usual text has no such number, and costs one search more than the native functions.

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const PLAIN_INTEGER = /^-?\d+$/;
/** A double holds any 15 digits, with any exponent of two digits. */
const LONG_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16}|[\d.]+[eE][+-]?\d{3})/;

/** Node.js 20 has no `JSON.rawJSON`, so a number passes the native functions as a string that starts with this secret. */
let secretMark: string | undefined;
/** How many numbers the running `stringifyExact` has marked. */
let marked: number | undefined;

function mark(): string {
  secretMark ??= `${crypto.getRandomValues(new Uint32Array(4)).join('_')}:`;
  return secretMark;
}

/** A JSON number that a JavaScript number would change, kept as it was written. */
export class ExactNumber {
  readonly text: string;

  constructor(value: string | bigint) {
    this.text = String(value);
    if (!JSON_NUMBER.test(this.text))
      throw new TypeError('An ExactNumber takes a bigint, or a number in JSON as text.');
    Object.freeze(this);
  }

  toString(): string {
    return this.text;
  }

  /** The nearest finite JavaScript number. */
  toNumber(): number {
    return Math.max(-Number.MAX_VALUE, Math.min(Number.MAX_VALUE, Number(this.text)));
  }

  toJSON(): string | number {
    if (marked === undefined) return this.toNumber();
    marked++;
    return mark() + this.text;
  }
}

export type JsonNumber = number | ExactNumber;

export function isJsonNumber(value: unknown): value is JsonNumber {
  return typeof value === 'number' || value instanceof ExactNumber;
}

/** `JSON.parse`, but a number that it would change becomes an ExactNumber. */
export function parseExact(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (!LONG_NUMBER.test(text)) return value;
  const withMarks = markNumbers(text);
  return withMarks === undefined ? value : unmarked(JSON.parse(withMarks));
}

/** `JSON.stringify`, but an ExactNumber is written with its digits. */
export function stringifyExact(
  value: unknown,
  replacer?: ((key: string, value: unknown) => unknown) | null,
  indent?: number,
): string {
  const outer = marked;
  marked = 0;
  try {
    const text = JSON.stringify(value, replacer ?? undefined, indent);
    return marked === 0 ? text : text.replace(new RegExp(`"${mark()}([^"]+)"`, 'g'), '$1');
  } finally {
    marked = outer;
  }
}

/** Reads one number that is written as in JSON. */
export function numberFrom(text: string): JsonNumber {
  const nearest = Number(text);
  if (PLAIN_INTEGER.test(text)) return Number.isSafeInteger(nearest) ? nearest : new ExactNumber(text);
  const shortest = String(nearest);
  const isKept = shortest === text || (Number.isFinite(nearest) && isSameDecimal(decimalOf(shortest), decimalOf(text)));
  return isKept ? nearest : new ExactNumber(text);
}

/** The value `sign × 0.digits × 10^point`. The digits neither start nor end with a zero. */
export interface Decimal {
  sign: number;
  digits: string;
  point: number;
}

export function decimalOf(text: string): Decimal {
  const [mantissa = '', exponent = '0'] = text.split(/e/i);
  const [whole = '', fraction = ''] = mantissa.replace('-', '').split('.');
  const all = whole + fraction;
  const start = all.search(/[1-9]/);
  if (start < 0) return { sign: 0, digits: '', point: 0 };
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const point = whole.length - start + Number(exponent);
  return { sign: text.startsWith('-') ? -1 : 1, digits: all.slice(start, end), point };
}

const isSameDecimal = (a: Decimal, b: Decimal): boolean => a.digits === b.digits && a.point === b.point;

/** Takes valid JSON. Undefined if no number in it needs a mark. */
function markNumbers(text: string): string | undefined {
  const tokens = /"|-?\d[\d.eE+-]{4,}/g;
  const parts: string[] = [];
  let copied = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === '"') tokens.lastIndex = endOfString(text, token.index);
    else if (numberFrom(token[0]) instanceof ExactNumber) {
      parts.push(text.slice(copied, token.index), `"${mark()}${token[0]}"`);
      copied = tokens.lastIndex;
    }
  }
  return parts.length === 0 ? undefined : parts.join('') + text.slice(copied);
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); ; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}

/** A loop, since a reviver would run out of stack on a depth that `JSON.parse` takes. */
function unmarked(value: unknown): unknown {
  const prefix = mark();
  const root = { value };
  const holders: Record<string, unknown>[] = [root];
  for (let holder = holders.pop(); holder; holder = holders.pop()) {
    for (const key of Object.keys(holder)) {
      const inner = holder[key];
      if (typeof inner === 'object' && inner !== null) holders.push(inner as Record<string, unknown>);
      else if (typeof inner === 'string' && inner.startsWith(prefix))
        holder[key] = new ExactNumber(inner.slice(prefix.length));
    }
  }
  return root.value;
}
