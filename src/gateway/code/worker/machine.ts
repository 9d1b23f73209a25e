import { JSException, type JSValueHandle } from 'quickjs-wasi';
import { messageOf } from '../../../core/errors.js';
import { DATA_CHARS, MEMORY_MIB, MOST_CALLS, OUTPUT_CHARS } from '../limits.js';
import type { CallRequest, Ending, Failure, Reply, Turn } from '../protocol.js';
import { createEngine, type Engine } from './engine.js';
import { type Guest, type Host, setUpGuest } from './guest.js';
import type { ScriptLog } from './log.js';
import { functionOf, lineIn, SCRIPT_FILE, syntaxFailure, withAdvice } from './source.js';

const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16,}\s*(?:[,\]}]|$)/;
const MESSAGE_CHARS = 100_000;
const NAME_CHARS = 1000;
const REUSABLE_HEAP_MIB = 32;
const OUT_OF_MEMORY = `It needs more than ${MEMORY_MIB} MiB of memory. Keep only what you need of each result.`;

/** One engine, for one script. */
export class Machine {
  readonly #guest: Record<keyof Guest, JSValueHandle>;
  /** The size of the arguments of each call that has no reply yet. */
  readonly #unanswered = new Map<number, number>();
  #unansweredChars = 0;
  #calls: CallRequest[] = [];
  #callCount = 0;
  #code = '';
  #toolNames = '';
  #suspendedMs = 0;
  #ending: Ending | undefined;
  #isBroken = false;
  /** Setting a timer reads the clock. Until then, no turn needs to ask for timers. */
  #hasReadClock = false;

  static async create(log: ScriptLog): Promise<Machine> {
    const unhandled = new Map<number, string>();
    const engine = await createEngine((promise, reason, isHandled) => {
      if (isHandled) unhandled.delete(promise.identity);
      else if (unhandled.size < MOST_CALLS) unhandled.set(promise.identity, reason.toString().slice(0, NAME_CHARS));
    });
    return new Machine(engine, log, unhandled);
  }

  private constructor(
    private readonly engine: Engine,
    private readonly log: ScriptLog,
    private readonly unhandled: ReadonlyMap<number, string>,
  ) {
    const { vm } = engine;
    const host: Record<keyof Host, (...args: string[]) => unknown> = {
      call: (id, name, json) => this.#call({ id: Number(id), name: name.slice(0, NAME_CHARS), json }),
      log: (json) => log.add(String(JSON.parse(json))),
      end: (json) => this.#end(JSON.parse(json)),
      toolNames: () => this.#toolNames,
      now: () => {
        this.#hasReadClock = true;
        return performance.now() - this.#suspendedMs;
      },
    };
    const lent = vm.newObject();
    for (const [name, action] of Object.entries(host)) {
      const lend = (...args: JSValueHandle[]) => vm.hostToHandle(action(...args.map((arg) => arg.toString())));
      lent.setProp(name, vm.newFunction(name, lend));
    }
    const guest = vm.callFunction(vm.evalCode(`(${setUpGuest})`, 'toolpier'), vm.undefined, lent);
    this.#guest = { run: guest.getProp('run'), settle: guest.getProp('settle'), runTimer: guest.getProp('runTimer') };
  }

  start(code: string, toolNames: string): Turn {
    this.#code = code;
    this.#toolNames = toolNames;
    let source: string;
    try {
      source = functionOf(code);
    } catch (error) {
      return { type: 'turn', calls: [], ending: { failure: syntaxFailure(error as Error, code) }, isSpent: false };
    }
    const { vm } = this.engine;
    return this.#turn(() => vm.callFunction(this.#guest.run, vm.undefined, vm.evalCode(source, SCRIPT_FILE)));
  }

  continue(replies: readonly Reply[], suspendedMs: number): Turn {
    this.#suspendedMs += suspendedMs;
    return this.#turn(() => {
      for (const { id, kind, text } of replies) {
        this.#unansweredChars -= this.#unanswered.get(id) ?? 0;
        this.#unanswered.delete(id);
        const isJson = kind === 'json' || (kind === 'text' && isObjectOrArray(text));
        this.#ask(
          'settle',
          id,
          isJson ? text : JSON.stringify(text),
          kind === 'error',
          isJson && LONG_INTEGER.test(text),
        );
      }
    });
  }

  #turn(begin: () => void): Turn {
    let wakeInMs = -1;
    try {
      begin();
      do {
        this.engine.vm.executePendingJobs();
        if (!this.#hasReadClock) break;
        // Calls go out before a timer runs, since timers that are always due would hold them back for ever.
        wakeInMs = this.#calls.length > 0 && wakeInMs === 0 ? 1 : this.#ask('runTimer');
      } while (wakeInMs === 0 && !(this.#ending && 'failure' in this.#ending));
    } catch (error) {
      const isThrown = error instanceof JSException;
      this.#isBroken = !isThrown;
      const message = isThrown ? `${error.name}: ${error.message}` : messageOf(error);
      this.#fail({ message, line: isThrown ? lineIn(error.stack) : undefined });
    }
    this.log.flush();
    const calls = this.#calls;
    this.#calls = [];
    return {
      type: 'turn',
      calls,
      wakeInMs: wakeInMs > 0 ? wakeInMs : undefined,
      ending: this.#ending,
      unhandled: this.#ending && this.unhandled.values().next().value,
      isSpent: this.#isBroken || this.engine.heapMib() > REUSABLE_HEAP_MIB,
    };
  }

  #ask(name: keyof Guest, ...args: (string | number | boolean)[]): number {
    const { vm } = this.engine;
    return vm.withScope(() =>
      vm.callFunction(this.#guest[name], vm.undefined, ...args.map((arg) => vm.hostToHandle(arg))).toNumber(),
    );
  }

  #call(request: CallRequest): void {
    const { length } = request.json;
    if (this.#callCount >= MOST_CALLS) throw new RangeError(`A script can make at most ${MOST_CALLS} calls.`);
    if (this.#unansweredChars + length > DATA_CHARS)
      throw new RangeError(
        `The calls under way have more than ${DATA_CHARS} characters of arguments. Await some first.`,
      );
    this.#callCount++;
    this.#unansweredChars += length;
    this.#unanswered.set(request.id, length);
    this.#calls.push(request);
  }

  #end({ returned, message, stack }: Record<string, unknown>): void {
    const text = returned === undefined ? undefined : String(returned);
    if (message !== undefined) this.#fail({ message: String(message), line: lineIn(stack) });
    else if (text && text.length > OUTPUT_CHARS)
      this.#fail({ message: `It returned more than ${OUTPUT_CHARS} characters. Return only what you need.` });
    else this.#ending ??= { returned: text };
  }

  #fail({ message, line }: Failure): void {
    if (this.#ending && 'failure' in this.#ending) return;
    // With no memory left for an error, the engine throws null, and an extension breaks it.
    const isFull = this.engine.heapMib() >= MEMORY_MIB && (this.#isBroken || /\bnull$/.test(message));
    const isOutOfMemory = isFull || message.startsWith('InternalError: out of memory');
    const failure = { message: isOutOfMemory ? OUT_OF_MEMORY : message.slice(0, MESSAGE_CHARS), line };
    this.#ending = { failure: withAdvice(failure, this.#code) };
  }
}

function isObjectOrArray(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
