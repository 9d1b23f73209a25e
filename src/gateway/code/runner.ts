import pLimit, { type LimitFunction } from 'p-limit';
import type { TextOutput } from '../../core/result.js';
import { Tally } from '../../core/tally.js';
import type { Call } from '../call.js';
import type { GatewayConfig } from '../config.js';
import { Approvals } from '../policy/approvals.js';
import { RUNNING } from './limits.js';
import { reportOf } from './report.js';
import { Script } from './script.js';
import { SuspendedScripts } from './suspended.js';
import { ThreadPool } from './thread.js';

/** All the scripts of one gateway. */
export class ScriptRunner {
  readonly #pool = new ThreadPool();
  readonly #suspended = new SuspendedScripts();
  readonly #inAll = pLimit(RUNNING.inAll);
  readonly #byCaller = new Map<string, LimitFunction>();
  readonly #counts = new Tally();

  constructor(private readonly config: () => GatewayConfig) {}

  start(code: string, toolNames: readonly string[], call: Call): Promise<TextOutput> {
    return this.#inTurn(call, async () => {
      const script = new Script(this.#pool, code);
      await script.start(call, toolNames);
      return script;
    });
  }

  resume(id: string, call: Call): Promise<TextOutput> {
    return this.#inTurn(call, async () => {
      const open = await new Approvals(this.config().services.state).openIds();
      call.signal.throwIfAborted();
      const script = this.#suspended.take(id, call.caller);
      await script.resume(call, open);
      return script;
    });
  }

  close(): void {
    this.#suspended.clear();
    this.#pool.close();
  }

  /** A caller's own limit comes first, so that its waiting scripts take no place from another caller. */
  async #inTurn(call: Call, run: () => Promise<Script>): Promise<TextOutput> {
    const { caller, signal } = call;
    const own = this.#byCaller.get(caller.name) ?? pLimit(RUNNING.ofOneCaller);
    this.#byCaller.set(caller.name, own);
    this.#counts.add(caller.name, 1);
    try {
      const script = await own(() => this.#inAll(() => (signal.aborted ? Promise.reject(signal.reason) : run())));
      if (script.isSuspended) this.#suspended.add(script, caller);
      return reportOf(script);
    } finally {
      this.#counts.add(caller.name, -1);
      if (this.#counts.of(caller.name) === 0) this.#byCaller.delete(caller.name);
    }
  }
}
