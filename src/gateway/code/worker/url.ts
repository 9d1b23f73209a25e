/**
 * Adds what the engine's URL extension lacks: `searchParams`, and parameters made from an object or from pairs.
 * This function's text runs inside the engine, so it can use nothing from around it.
 */
export function completeUrl(): void {
  class Params extends URLSearchParams {
    constructor(init?: string | Iterable<[string, string]> | Record<string, string> | null) {
      super(typeof init === 'string' ? init : '');
      Object.setPrototypeOf(this, new.target.prototype);
      if (typeof init !== 'object' || init === null) return;
      const pairs = Symbol.iterator in init ? init : Object.entries(init);
      for (const [name, value] of pairs) this.append(String(name), String(value));
    }
  }
  Object.assign(globalThis, { URLSearchParams: Params });

  Object.defineProperty(URL.prototype, 'searchParams', {
    configurable: true,
    get(this: URL) {
      const params = new Params(this.search);
      for (const name of ['append', 'delete', 'set', 'sort'] as const) {
        const value = (...args: unknown[]): void => {
          Reflect.apply(Params.prototype[name], params, args);
          this.search = String(params);
        };
        Object.defineProperty(params, name, { value });
      }
      return params;
    },
  });
}
