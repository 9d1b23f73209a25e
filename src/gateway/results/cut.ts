import { stringifyExact } from '../../core/exact-json.js';
import { isJsonObject, parseJsonObject } from '../../core/json.js';
import { type ContentBlock, type LongText, type TextOutput, type ToolResult, textResult } from '../../core/result.js';
import { Spool } from '../../system/spool.js';
import { overflowNotice, pageOf } from './page.js';

type Part = string | LongText;
/** Stores a text and returns its id, or undefined if there is no room for it. */
type Keep = (text: LongText) => string | undefined;

/** Makes a result whose text fits `limit`, apart from the notices. What is cut off goes to `keep`. */
export function cutOutput(
  output: TextOutput | ToolResult,
  limit: number,
  keep: Keep,
  keepsStructure = false,
): ToolResult {
  if (isTextOutput(output)) {
    const isCut = output.parts.reduce((sum, part) => sum + part.length, 0) > limit;
    const result = textResult(cutParts(output.parts, limit, keep).join(''), output.isError);
    if (output.note) result.content.push({ type: 'text', text: output.note });
    if (isCut && output.noteIfCut) result.content.push({ type: 'text', text: output.noteIfCut });
    return result;
  }
  if (limit === Infinity || !Array.isArray(output.content)) return output;
  const { content, ...fields } = keepsStructure ? (output as ToolResult) : withinStructure(output, limit);
  const texts = cutParts(content.map(textIn), limit, keep);
  return {
    ...fields,
    content: content.map((block, at) => (textIn(block) === '' ? block : withText(block, texts[at] ?? ''))),
  };
}

/** Some clients show a model the structured content in place of the text, so when it is too long it becomes text. */
function withinStructure(result: ToolResult, limit: number): ToolResult {
  const { structuredContent, ...plain } = result;
  const json = stringifyExact(structuredContent) ?? '';
  if (json.length <= limit) return result;
  const isRepeated = plain.content.some(
    ({ text }) => typeof text === 'string' && stringifyExact(parseJsonObject(text)) === json,
  );
  return isRepeated ? plain : { ...plain, content: [...plain.content, { type: 'text', text: json }] };
}

function textIn({ text, resource }: ContentBlock): string {
  const found = isJsonObject(resource) ? resource.text : text;
  return typeof found === 'string' ? found : '';
}

function withText(block: ContentBlock, text: string): ContentBlock {
  return isJsonObject(block.resource) ? { ...block, resource: { ...block.resource, text } } : { ...block, text };
}

export function isTextOutput(output: TextOutput | ToolResult): output is TextOutput {
  return !('content' in output) && Array.isArray(output.parts);
}

function cutParts(parts: readonly Part[], limit: number, keep: Keep): string[] {
  const share = fairShare(
    parts.map((part) => part.length),
    limit,
  );
  return parts.map((part) => {
    if (part.length <= share) return wholeOf(part);
    const text = typeof part === 'string' ? spooled(part) : part;
    const id = keep(text);
    const page = pageOf(text, id, 0, share);
    if (id === undefined) text.dispose();
    return page;
  });
}

/** The length to cut at, such that short parts stay whole and the long ones share what is left. */
function fairShare(lengths: number[], limit: number): number {
  let left = limit;
  for (const [index, length] of lengths.sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

function wholeOf(part: Part): string {
  if (typeof part === 'string') return part;
  const text = part.read(0, part.length) + overflowNotice(part);
  part.dispose();
  return text;
}

function spooled(text: string): Spool {
  const spool = new Spool();
  spool.write(text);
  return spool;
}
