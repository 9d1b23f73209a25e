// Shorter values ("1", "true", "debug") turn up in ordinary text, which hiding them would garble.
const SHORTEST_SECRET = 6;

interface Secret {
  spelling: string;
  name: string | undefined;
}

/** Hides the secrets of one toolpier instance in the text that it logs or returns as an error. */
export class Redactor {
  /** The longest comes first, so that a secret inside another leaves no remnant of it. */
  #secrets: Secret[] = [];

  /** Hides this value from now on, also as it is spelt in a URL or in JSON. It keeps the first name that it is given. */
  add(value: string, name?: string): void {
    if (value.length < SHORTEST_SECRET) return;
    for (const spelling of spellingsOf(value))
      if (!this.#secrets.some((known) => known.spelling === spelling)) this.#secrets.push({ spelling, name });
    this.#secrets.sort((a, b) => b.spelling.length - a.spelling.length);
  }

  /** Forgets a token that was replaced, so that the list does not grow with every refresh. */
  remove(value: string): void {
    const spellings = spellingsOf(value);
    this.#secrets = this.#secrets.filter(({ spelling }) => !spellings.includes(spelling));
  }

  redact(text: string): string {
    return this.#replace(text, () => '[hidden]');
  }

  /** Replaces each secret by its name, such as `[secret GITHUB_TOKEN]`, for a person who approves a call. */
  redactByName(text: string): string {
    return this.#replace(text, ({ name }) => (name ? `[secret ${name}]` : '[secret]'));
  }

  /** Searches only the text between the labels, since a label may itself contain another secret's spelling. */
  #replace(text: string, labelOf: (secret: Secret) => string): string {
    const secret = this.#secrets.find(({ spelling }) => text.includes(spelling));
    if (!secret) return text;
    const parts = text.split(secret.spelling);
    return parts.map((part) => this.#replace(part, labelOf)).join(labelOf(secret));
  }
}

function spellingsOf(value: string): string[] {
  return [value, new URLSearchParams({ v: value }).toString().slice(2), JSON.stringify(value).slice(1, -1)];
}
