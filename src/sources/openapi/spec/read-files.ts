import { posix } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../core/json.js';
import { BadFileError, SpecError } from './errors.js';
import { LIMITS, withCommas } from './limits.js';
import { type Origin, type SpecFile, tooLarge } from './origin.js';
import { parseFile } from './parse.js';
import { Spec } from './spec.js';
import { type FileVersion, versionOf } from './versions.js';

/** Reads a spec with the files that it refers to, and refuses one that is over a limit. */
export async function readFiles(origin: Origin, main: SpecFile): Promise<{ spec: Spec; versions: FileVersion[] }> {
  const root = await parseFile(main.bytes, origin.label);
  if (!isJsonObject(root) || !(root.openapi ?? root.swagger ?? root.paths))
    throw new SpecError(`${origin.label} is not an OpenAPI or Swagger document: it has no "openapi" or "swagger" key.`);
  const survey = new Survey(origin.label, main.url);
  survey.add(root, '', main.url);
  const versions = [versionOf('', main)];
  let bytes = main.bytes.length;
  for (const reference of survey.referenced) {
    if (survey.targets.has(reference)) continue;
    if (versions.length >= LIMITS.files) throw survey.overLimit(`${withCommas(LIMITS.files)} files`);
    let file: SpecFile | undefined;
    try {
      file = await origin.read(reference);
      bytes += file.bytes.length;
      if (bytes > LIMITS.bytes) throw tooLarge(origin.label);
      survey.add(await parseFile(file.bytes, reference), reference, file.url);
    } catch (error) {
      if (!(error instanceof BadFileError)) throw error;
      survey.targets.set(reference, error);
    }
    versions.push(file ? versionOf(reference, file) : { reference });
  }
  return { spec: new Spec(root, survey.targets, origin.label), versions };
}

/** Measures the files, and rewrites each `$ref` to be relative to the spec, so that a schema means the same anywhere. */
class Survey {
  /** Files and `$id`s by their reference, and `$anchor`s by `reference#name`. */
  readonly targets = new Map<string, unknown>();
  readonly referenced = new Set<string>();
  /** An alias leads to one object twice. */
  readonly #noted = new WeakSet<JsonObject>();
  #values = 0;
  #characters = 0;

  constructor(
    private readonly label: string,
    private readonly specUrl: URL,
  ) {}

  add(document: unknown, reference: string, url: URL): void {
    this.targets.set(reference, document);
    const visit = (value: unknown, depth: number): void => {
      if (++this.#values > LIMITS.values)
        throw this.overLimit(`${withCommas(LIMITS.values)} values, with its aliases expanded`);
      if (typeof value === 'string') this.#countText(value);
      if (typeof value !== 'object' || value === null) return;
      if (depth > LIMITS.nesting) throw this.overLimit(`${LIMITS.nesting} levels of nesting`);
      if (Array.isArray(value)) for (const item of value) visit(item, depth + 1);
      if (!isJsonObject(value)) return;
      this.#noteReferences(value, reference, url);
      for (const key in value) {
        this.#countText(key);
        visit(value[key], depth + 1);
      }
    };
    visit(document, 1);
  }

  overLimit(limit: string): SpecError {
    return new SpecError(`${this.label} is over the limit of ${limit}. Use a smaller spec.`);
  }

  #countText(text: string): void {
    this.#characters += text.length;
    if (this.#characters > LIMITS.characters)
      throw this.overLimit(`${LIMITS.characters >> 20} MiB of text, with its aliases expanded`);
  }

  #noteReferences(holder: JsonObject, file: string, url: URL): void {
    const { $ref, $id, $anchor } = holder;
    const isInPlace = typeof $ref !== 'string' || (file === '' && $ref.startsWith('#'));
    if ((isInPlace && $id === undefined && $anchor === undefined) || this.#noted.has(holder)) return;
    this.#noted.add(holder);
    if (typeof $anchor === 'string') this.targets.set(`${file}#${$anchor}`, holder);
    const id = typeof $id === 'string' ? this.#relative($id, url) : '';
    if (!this.targets.has(id)) this.targets.set(id, holder);
    if (isInPlace) return;
    const [address = ''] = $ref.split('#', 1);
    const target = address === '' ? file : this.#relative(address, url);
    this.referenced.add(target);
    holder.$ref = target + $ref.slice(address.length);
  }

  #relative(address: string, base: URL): string {
    if (!URL.canParse(address, base.href)) return `./${encodeURIComponent(address)}`;
    const { protocol, host, pathname, search } = new URL(address, base);
    const spec = this.specUrl;
    if (protocol !== spec.protocol || host !== spec.host) return `${protocol}//${host}${pathname}`;
    if (pathname === spec.pathname && ['', spec.search].includes(search)) return '';
    return `./${posix.relative(posix.dirname(`${spec.pathname}_`), pathname)}${search}`;
  }
}
