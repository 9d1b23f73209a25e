import * as z from 'zod';
import type { CallContext } from '../../core/call-context.js';
import type { Caller } from '../../core/caller.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { TextOutput } from '../../core/result.js';
import type { Tool } from '../../core/tool.js';
import { Call } from '../call.js';
import type { GatewayConfig } from '../config.js';
import { CODE_CHARS, COMPUTING_SECONDS, MOST_CALLS } from './limits.js';
import { RUN_CODE } from './name.js';
import type { ScriptRunner } from './runner.js';

const DESCRIPTION = `Run a script that calls tools, to chain calls or to filter large results: only what it logs and returns comes back. \`await tools.NAME(args)\` or \`tools["a-b"](args)\` gives a tool's result, parsed if it is JSON, or throws. Promise.all runs calls side by side. No files, network or imports. At most ${COMPUTING_SECONDS} s of computing and ${MOST_CALLS} calls.`;

const input = z.object({
  code: z.string().max(CODE_CHARS).optional().describe('The body of an async function, in JavaScript or TypeScript'),
  resume: z.string().optional().describe('In place of code: the id of a script that waited for an approval'),
});

/** The tool `run_code`. All that runs a script is loaded with the first one. */
export class CodeTool {
  readonly tool: Tool = defineTool({
    name: RUN_CODE,
    description: DESCRIPTION,
    // It only leads to other tools, each of which is judged by its own effect.
    effect: 'read',
    yieldsName: true,
    input,
    run: (args, context) => this.#run(args, context),
  });
  #runner: Promise<ScriptRunner> | undefined;

  constructor(
    private readonly config: () => GatewayConfig,
    private readonly toolNames: (caller: Caller) => string[],
  ) {}

  async close(): Promise<void> {
    (await this.#runner)?.close();
  }

  async #run({ code, resume }: z.infer<typeof input>, call: CallContext): Promise<TextOutput> {
    if (!(call instanceof Call) || call.isInScript)
      throw new ToolError('A script cannot call run_code. Put that code in a function.', 'denied');
    // The client repeats a request whose call is gone, and starting anew would repeat what that one did.
    if (call.inputRound) throw new ToolError('That script is gone. Write one for only what is left to do.', 'invalid');
    if (!code === !resume) throw new ToolError('Give either code or resume.', 'invalid');
    this.#runner ??= import('./runner.js').then(({ ScriptRunner }) => new ScriptRunner(this.config));
    const runner = await this.#runner;
    return code ? runner.start(code, this.toolNames(call.caller), call) : runner.resume(resume ?? '', call);
  }
}
