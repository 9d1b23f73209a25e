import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { CallContext } from '../../core/call-context.js';
import type { Caller } from '../../core/caller.js';
import { defineData } from '../../core/data.js';
import { defineTool } from '../../core/define-tool.js';
import { ToolError } from '../../core/errors.js';
import type { Source } from '../../core/source.js';
import type { Tool } from '../../core/tool.js';
import type { Invocation } from './invocation.js';
import { Job, type JobRequest } from './job.js';
import { diagnose, type Program, prepareLaunch } from './launch.js';

const ENDED_JOBS_KEPT = 100;
const ENDED_JOBS_KEPT_IN_ALL = 1000;
const LONGEST_WAIT_MS = 600_000;

const id = z.string().describe('From the call that started the job');

const jobData = defineData(() =>
  z.object({
    jobs: z.array(
      z.object({ id: z.string(), tool: z.string(), state: z.string(), isRunning: z.boolean(), hasFailed: z.boolean() }),
    ),
  }),
);

/** The programs that run in the background, and the tools that follow them. */
export class JobSource implements Source {
  readonly name = 'jobs';
  readonly #jobs = new Map<string, Job>();
  #closed = false;

  readonly #tools = [
    defineTool({
      name: 'job_list',
      description: 'List your background jobs.',
      effect: 'read',
      dataSchema: jobData.schema,
      run: (_, { caller, wantsData }) => {
        const jobs = [...this.#jobs.values()]
          .filter((job) => job.owner === caller.name)
          .map(({ id, request: { tool }, state, outcome }) => ({
            id,
            tool,
            state,
            isRunning: !outcome,
            hasFailed: outcome?.isError === true,
          }));
        if (wantsData) return jobData.output({ jobs });
        return jobs.map(({ id, tool, state }) => `${id} ${tool}: ${state}`).join('\n') || 'No jobs';
      },
    }),
    defineTool({
      name: 'job_output',
      description: "Read a job's new output, and see whether it has ended.",
      effect: 'read',
      idempotent: false,
      input: z.object({ id }),
      run: ({ id }, { caller }) => ({ parts: this.#find(id, caller).readNewOutput() }),
    }),
    defineTool({
      name: 'job_wait',
      description: 'Wait for a job to end, but at most timeoutMs, then read its new output.',
      effect: 'read',
      idempotent: false,
      input: z.object({ id, timeoutMs: z.int().min(0).max(LONGEST_WAIT_MS).default(30_000) }),
      run: async ({ id, timeoutMs }, { caller, signal }) => {
        const job = this.#find(id, caller);
        await Promise.race([job.ended, sleep(timeoutMs, undefined, { signal, ref: false })]);
        return { parts: job.readNewOutput(), isError: job.outcome?.isError };
      },
    }),
    defineTool({
      name: 'job_stop',
      description: 'End a job and all that it started.',
      effect: 'destructive',
      idempotent: true,
      input: z.object({ id }),
      run: async ({ id }, { caller }) => {
        const job = this.#find(id, caller);
        await job.stop();
        return { parts: job.readNewOutput() };
      },
    }),
  ];

  tools(): readonly Tool[] {
    return this.#tools;
  }

  async startJob(request: JobRequest, program: Program, invocation: Invocation, context: CallContext): Promise<string> {
    // The call returns before the program starts, so it would not see the sandbox fail.
    const problem = await diagnose(program);
    if (problem) throw new ToolError(problem, 'unavailable');
    const launch = await prepareLaunch(program, invocation, context);
    const refusal = this.#whyNoRoom(context.caller, program);
    if (refusal) {
      launch.finish();
      throw new ToolError(refusal, 'unavailable');
    }
    this.#forgetOldJobs();
    const job = new Job(request, context.caller.name, launch);
    this.#jobs.set(job.id, job);
    return `Started job ${job.id}. Follow it with job_output or job_wait, and end it with job_stop: {"id": "${job.id}"}`;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#jobs.values()].map((job) => job.stop().then(() => job.dispose())));
  }

  #whyNoRoom(caller: Caller, { maxPrograms, maxProgramsInAll }: Program): string | undefined {
    if (this.#closed) return 'No more jobs can run, because toolpier is stopping.';
    const running = [...this.#jobs.values()].filter((job) => !job.outcome);
    if (running.filter((job) => job.owner === caller.name).length >= maxPrograms)
      return `No more jobs can run, because "maxPrograms" is ${maxPrograms}. End one with job_stop.`;
    if (running.length < maxProgramsInAll) return undefined;
    const cause = `No more jobs can run, because all callers together have ${maxProgramsInAll} ("maxProgramsInAll").`;
    return `${cause} End one of yours with job_stop, or try again later.`;
  }

  /** Past the limit for all callers, the one who has the most ended jobs loses the oldest. */
  #forgetOldJobs(): void {
    const ended = [...this.#jobs.values()].filter((job) => job.outcome);
    const byOwner = new Map<string, Job[]>();
    for (const job of ended) byOwner.set(job.owner, [...(byOwner.get(job.owner) ?? []), job]);
    for (let count = ended.length; count > 0; count--) {
      const most = [...byOwner.values()].reduce((a, b) => (b.length > a.length ? b : a));
      const oldest = most.length > ENDED_JOBS_KEPT || count > ENDED_JOBS_KEPT_IN_ALL ? most.shift() : undefined;
      if (!oldest) return;
      oldest.dispose();
      this.#jobs.delete(oldest.id);
    }
  }

  /** To any other caller, a job does not exist. */
  #find(id: string, caller: Caller): Job {
    const job = this.#jobs.get(id);
    if (job?.owner === caller.name) return job;
    throw new ToolError('You have no job with that id. Call job_list to see your jobs.');
  }
}
