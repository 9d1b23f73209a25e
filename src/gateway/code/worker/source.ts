import { transform } from 'sucrase';
import type { Failure } from '../protocol.js';

export const SCRIPT_FILE = 'script.js';

const ABSENT = /^ReferenceError: (require|process|fetch|Buffer|XMLHttpRequest) is not defined|could not load module/;
const NO_HOST = 'A script has no modules, files, network or processes. Call tools for those.';

/** The script as a JavaScript function, with every line where it was. Throws a SyntaxError. */
export function functionOf(code: string): string {
  // Models often fence their code. The lines of the fence stay, as empty ones.
  const body = code.replace(/^(\s*)```\w*(\r?\n[\s\S]*\n)```\s*$/, '$1$2');
  return transform(`(async function () {${body}\n})`, {
    transforms: ['typescript'],
    disableESTransforms: true,
    keepUnusedImports: true,
  }).code;
}

export function syntaxFailure(error: Error & { loc?: { line: number } }, code: string): Failure {
  const message = `SyntaxError: ${error.message.replace(/ \(\d+:\d+\)$/, '')}`;
  return withAdvice({ message, line: error.loc && Math.min(error.loc.line, code.split('\n').length) }, code);
}

/** The innermost line of the script in a stack of QuickJS. */
export function lineIn(stack: unknown): number | undefined {
  return Number(/script\.js:(\d+)/.exec(String(stack))?.[1]) || undefined;
}

export function withAdvice({ message, line }: Failure, code: string): Failure {
  const imports = message.startsWith('SyntaxError') && /^[ \t]*(import|export) /m.test(code);
  return { message: imports || ABSENT.test(message) ? `${message}. ${NO_HOST}` : message, line };
}
