/** What the thread lends to the engine. Texts cross as JSON, which keeps NUL and lone surrogates. */
export interface Host {
  call(id: number, name: string, json: string): void;
  log(json: string): void;
  end(json: string): void;
  toolNames(): string;
  now(): number;
}

export interface Guest {
  run(script: () => Promise<unknown>): void;
  settle(id: number, json: string, isError: boolean, hasLongIntegers: boolean): void;
  /** Runs the timer that is due first, and returns 0. Otherwise returns the time until it is, or -1 if none is set. */
  runTimer(): number;
}

/**
 * Gives a new engine its globals. This function's text runs inside the engine, so it can use nothing from around it.
 * A script can tamper with all of it, so no limit and no rule depends on it.
 */
export function setUpGuest(host: Host): Guest {
  const { parse, stringify, rawJSON } = JSON as JSON & { rawJSON(text: string): unknown };
  const waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void; error: Error }>();
  const timers = new Map<number, { due: number; everyMs: number | undefined; action(): void }>();
  let lastId = 0;

  function plain(_key: string, value: unknown): unknown {
    if (value instanceof Error) return { ...value, name: value.name, message: value.message };
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  }

  function show(value: unknown): string {
    if (typeof value !== 'object' || value instanceof Error || value instanceof RegExp) return String(value);
    if (value instanceof Promise) return '[a Promise, which needs await]';
    try {
      return stringify(value, plain);
    } catch (error) {
      return `[${error}]`;
    }
  }

  function log(...values: unknown[]): void {
    const [first, ...rest] = values;
    const fill = (mark: string): string => (rest.length > 0 ? show(rest.shift()) : mark);
    const start = typeof first === 'string' ? first.replace(/%[sdifoOj]/g, fill) : show(first);
    host.log(stringify(values.length > 0 ? [start, ...rest.map(show)].join(' ') : ''));
  }

  function call(name: string, args: unknown): Promise<unknown> {
    // Made now, so that its stack has the line of the call.
    const error = new Error();
    return new Promise((resolve, reject) => {
      if (typeof args !== 'object' || Array.isArray(args) || args instanceof Promise)
        throw new TypeError(`tools.${name} takes one object, with the arguments by name.`);
      host.call(++lastId, name, stringify(args ?? {}));
      waiting.set(lastId, { resolve, reject, error });
    });
  }

  function timer(repeats: boolean) {
    return (action: (...values: unknown[]) => void, delay?: number, ...values: unknown[]): number => {
      const ms = Math.max(Number(delay) || 0, 0);
      timers.set(++lastId, {
        due: host.now() + ms,
        everyMs: repeats ? ms : undefined,
        action: () => action(...values),
      });
      return lastId;
    };
  }

  function fail(error: unknown): void {
    const isError = error instanceof Error;
    const message = isError && error.name === 'Error' ? error.message : show(error);
    host.end(stringify({ message: String(message), stack: isError ? error.stack : '' }));
  }

  function withBigInts(_key: string, value: unknown, context?: { source?: string }): unknown {
    const isLong = typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source ?? '');
    return isLong ? BigInt(context?.source ?? '') : value;
  }

  let names: Set<unknown> | undefined;
  const known = (): Set<unknown> => (names ??= new Set(host.toolNames().split('\n').filter(Boolean)));
  const toolNamed = (name: string) => (args?: unknown) => call(name, args ?? {});
  // Any name can be called, so that the gateway says why a tool is denied or unknown.
  const tools = new Proxy(
    {},
    {
      get: (_, name) =>
        typeof name === 'symbol' || name === 'then' || name === 'toJSON' ? undefined : toolNamed(name),
      has: (_, name) => known().has(name),
      ownKeys: () => [...known()] as string[],
      getOwnPropertyDescriptor: (_, name) =>
        known().has(name) ? { value: toolNamed(String(name)), enumerable: true, configurable: true } : undefined,
    },
  );
  const clear = (id: number): void => void timers.delete(id);
  Object.assign(globalThis, {
    tools,
    console: { log, info: log, warn: log, error: log, debug: log, dir: log, table: log, trace: log },
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
  });
  Object.defineProperty(BigInt.prototype, 'toJSON', {
    configurable: true,
    writable: true,
    value(this: bigint) {
      return rawJSON(String(this));
    },
  });

  return {
    run(script) {
      script()
        .then((value) => host.end(stringify({ returned: typeof value === 'string' ? value : stringify(value, plain) })))
        .catch(fail);
    },
    settle(id, json, isError, hasLongIntegers) {
      const caller = waiting.get(id);
      waiting.delete(id);
      const value: unknown = parse(json, hasLongIntegers ? withBigInts : undefined);
      if (isError) caller?.reject(Object.assign(caller.error, { message: value }));
      else caller?.resolve(value);
    },
    runTimer() {
      let firstId = 0;
      let due = Infinity;
      for (const [id, one] of timers) if (one.due < due) [firstId, due] = [id, one.due];
      const first = timers.get(firstId);
      if (!first) return -1;
      const now = host.now();
      if (due > now) return due - now;
      if (first.everyMs === undefined) timers.delete(firstId);
      else first.due = now + Math.max(first.everyMs, 1);
      first.action();
      return 0;
    },
  };
}
