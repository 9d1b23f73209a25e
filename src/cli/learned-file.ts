import { recordedVariables } from '../config/terminal-variables.js';
import { withinBudget } from '../learn/costs.js';
import { withEffectsConfirmed, withSuggestedEffects } from '../learn/effects.js';
import type { Learned } from '../learn/learn.js';
import { fileText, summaryOf } from '../learn/summary.js';
import type { LearnedTool } from '../learn/to-tool.js';
import { tokensOfDeclared } from '../sources/command/tools.js';

interface Choices {
  confirm: readonly string[];
  maxTokens: number;
  output?: string;
}

/** The tools file for what was learned of `program`, and what to tell the user about it. */
export function learnedFile(learned: Learned, program: string, choices: Choices): { text: string; summary: string } {
  const confirmed = withEffectsConfirmed(withSuggestedEffects(learned.tools), choices.confirm);
  const tools = withinBudget(confirmed, choices.maxTokens, costOf);
  return {
    text: fileText(tools, recordedVariables(program)),
    summary: summaryOf({ ...learned, tools }, costOf, program, choices.output),
  };
}

function costOf(tool: LearnedTool): number {
  return tokensOfDeclared({ ...tool, parameters: tool.parameters.map((one) => ({ required: false, ...one })) });
}
