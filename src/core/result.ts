export interface ContentBlock {
  type: string;
  text?: string;
  [field: string]: unknown;
}

export interface ToolResult {
  content: ContentBlock[];
  isError?: boolean;
  structuredContent?: unknown;
  [field: string]: unknown;
}

/** Text that may be too long for memory. Offsets and lengths count UTF-16 code units. */
export interface LongText {
  readonly length: number;
  /** Whether more was written than could be kept. */
  readonly overflowed: boolean;
  read(offset: number, count: number): string;
  dispose(): void;
}

/** Text in parts, joined as they stand. Only long parts are cut, so a short last line is always seen. */
export interface TextOutput {
  parts: readonly (string | LongText)[];
  /** Goes in a block of its own, after text that a program may parse. */
  note?: string;
  /** The same, but only if the text has to be cut. It says how to ask for less. */
  noteIfCut?: string;
  /** The same answer as a value, for code that calls the tool. Clients never see it. */
  data?: unknown;
  isError?: boolean;
}

export type ToolOutput = string | TextOutput | ToolResult;

export function textResult(text: string, isError = false): ToolResult {
  return { content: [{ type: 'text', text }], ...(isError && { isError }) };
}

export function textOf(result: ToolResult): string {
  return result.content.flatMap((block) => (typeof block.text === 'string' ? [block.text] : [])).join('\n');
}
