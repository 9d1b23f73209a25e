import { createContext, Script } from 'node:vm';
import { codeOf, ToolError } from '../core/errors.js';

const TIMEOUT_MS = 1000;

/** Makes a function that runs a test which may backtrack for hours, and gives undefined if it runs out of time. */
export function boundedTester(): (test: () => boolean) => boolean | undefined {
  const scope = createContext({ test: undefined });
  const script = new Script('test()');
  return (test) => {
    scope.test = test;
    try {
      return script.runInContext(scope, { timeout: TIMEOUT_MS });
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      return undefined;
    } finally {
      scope.test = undefined;
    }
  };
}

/** Tests texts against a caller's pattern. One can backtrack for hours, and only a script's time-out interrupts it. */
export function boundedMatcher(matches: (text: string) => boolean, fix: string): (texts: string[]) => boolean[] {
  const scope = createContext({ matches, texts: [] });
  const script = new Script('(({ texts, matches }) => texts.map((text) => matches(text)))(this)');
  return (texts) => {
    scope.texts = texts;
    try {
      return script.runInContext(scope, { timeout: TIMEOUT_MS });
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new ToolError(`pattern takes too long to match. Simplify it: ${fix}.`, 'invalid');
    }
  };
}
