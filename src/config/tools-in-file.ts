import type { Logger } from '../core/logger.js';
import { type KeyPath, readDocument } from './document.js';
import { type EntryContext, ownFile } from './entries.js';
import { warnOfIgnored } from './foreign-keys.js';
import type { CommandEntry } from './schema.js';
import { type ToolsFile, toolsFileSchema } from './tools-file.js';
import { siftToolsFile } from './tools-file-keys.js';
import { validate } from './validate.js';

export function toolsInFile(path: string, log: Logger): ToolsFile {
  const document = readDocument(path);
  const ignored: KeyPath[] = [];
  const file = validate(toolsFileSchema, { ...document, value: siftToolsFile(document.value, ignored) });
  warnOfIgnored({ document, ignored }, log);
  return file;
}

/** A command's tools, from the entry itself or from the file that it names. */
export function toolsOf({ tools }: CommandEntry, context: EntryContext): ToolsFile | undefined {
  return typeof tools === 'string' ? toolsInFile(ownFile(tools, 'tools', context), context.log) : tools && { tools };
}
