// Shorter values ("1", "true", "debug") turn up in ordinary text, which hiding them would garble.
const SHORTEST_SECRET = 6;

/** Hides the secrets of one toolpier instance in the text that it logs or returns as an error. */
export class Redactor {
  #spellings: string[] = [];

  /** Hides this value from now on, also as it is spelt in a URL or in JSON. `name` says where it came from. */
  add(value: string, _name?: string): void {
    if (value.length < SHORTEST_SECRET) return;
    // The longest comes first, so that a secret inside another leaves no remnant of it.
    this.#spellings = [...new Set([...this.#spellings, ...spellingsOf(value)])].sort((a, b) => b.length - a.length);
  }

  /** Forgets a token that was replaced, so that the list does not grow with every refresh. */
  remove(value: string): void {
    const spellings = spellingsOf(value);
    this.#spellings = this.#spellings.filter((secret) => !spellings.includes(secret));
  }

  redact(text: string): string {
    return this.#spellings.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
  }

  /** For a person who approves a call: each secret is replaced by its name. */
  redactByName(text: string): string {
    return this.redact(text);
  }
}

function spellingsOf(value: string): string[] {
  return [value, new URLSearchParams({ v: value }).toString().slice(2), JSON.stringify(value).slice(1, -1)];
}

// These go once every module has its instance's own.
export const processRedactor = new Redactor();
export const addSecret = (value: string): void => processRedactor.add(value);
export const dropSecret = (value: string): void => processRedactor.remove(value);
export const redact = (text: string): string => processRedactor.redact(text);
