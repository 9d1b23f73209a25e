import { messageOf } from '../../../core/errors.js';
import { ExactNumber, parseExact } from '../../../core/exact-json.js';
import { BadFileError, SpecError } from './errors.js';
import { LIMITS } from './limits.js';

/** Reads JSON or YAML, whatever the file's name or media type says. */
export async function parseFile(bytes: Buffer, label: string): Promise<unknown> {
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(bytes, 'utf-8');
  if (/^\s*</.test(text))
    throw new BadFileError(`${label} is a web page. Give the address of the JSON or YAML document that it shows.`);
  try {
    return parseExact(text);
  } catch {
    return parseYaml(text, label);
  }
}

async function parseYaml(text: string, label: string): Promise<unknown> {
  const { CORE_SCHEMA, intCoreTag, loadAll, mergeTag, YAMLException } = await import('js-yaml');
  const exactInteger: typeof CORE_SCHEMA.defaultScalarTag = {
    ...intCoreTag,
    resolve: (source, ...rest) =>
      /^-?[1-9]\d*$/.test(source) && !Number.isSafeInteger(Number(source))
        ? new ExactNumber(source)
        : intCoreTag.resolve(source, ...rest),
  };
  try {
    const documents = loadAll(text, {
      schema: CORE_SCHEMA.withTags(mergeTag, exactInteger),
      // A key that is given twice has its last value, as in JSON.
      json: true,
      maxDepth: LIMITS.nesting + 2,
      maxTotalMergeKeys: LIMITS.values,
    }).filter((document) => document !== null);
    if (documents.length > 1) throw new Error(`it holds ${documents.length} documents, and a spec is one`);
    return documents[0];
  } catch (error) {
    // The library's own message quotes the file, which may be one with secrets that was named by mistake.
    const reason = error instanceof YAMLException ? error.reason : messageOf(error);
    if (reason.includes('maxDepth'))
      throw new SpecError(`${label} is over the limit of ${LIMITS.nesting} levels of nesting. Use a smaller spec.`);
    const mark = error instanceof YAMLException ? error.mark : undefined;
    const place = mark ? ` at line ${mark.line + 1}, column ${mark.column + 1}` : '';
    throw new BadFileError(`${label} cannot be read as JSON or YAML${place}: ${reason}.`);
  }
}
