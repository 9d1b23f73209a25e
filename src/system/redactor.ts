// Shorter values ("1", "true", "debug") turn up in ordinary text, which hiding them would garble.
const SHORTEST_SECRET = 6;
/** With a token for each of many callers, one pass over a text is quicker than a search for each. */
const MOST_SEARCHED_SINGLY = 64;

interface Secret {
  spelling: string;
  name: string | undefined;
}

/** Hides the secrets of one toolpier instance in the text that it logs or returns as an error. */
export class Redactor {
  readonly #secrets = new Map<string, Secret>();
  /** By their last characters, since tokens of one kind start alike. */
  readonly #byEnding = new Map<string, Secret[]>();

  /** Hides this value from now on, also as it is spelt in a URL or in JSON. It keeps the first name that it is given. */
  add(value: string, name?: string): void {
    if (value.length < SHORTEST_SECRET) return;
    for (const spelling of spellingsOf(value)) {
      if (this.#secrets.has(spelling)) continue;
      const secret = { spelling, name };
      const ending = spelling.slice(-SHORTEST_SECRET);
      this.#secrets.set(spelling, secret);
      this.#byEnding.set(ending, [...(this.#byEnding.get(ending) ?? []), secret]);
    }
  }

  /** Forgets a token that was replaced, so that the list does not grow with every refresh. */
  remove(value: string): void {
    for (const spelling of spellingsOf(value)) {
      if (!this.#secrets.delete(spelling)) continue;
      const ending = spelling.slice(-SHORTEST_SECRET);
      const others = this.#byEnding.get(ending)?.filter((secret) => secret.spelling !== spelling) ?? [];
      if (others.length > 0) this.#byEnding.set(ending, others);
      else this.#byEnding.delete(ending);
    }
  }

  redact(text: string): string {
    return this.#replace(text, () => '[hidden]');
  }

  /** Replaces each secret by its name, such as `[secret GITHUB_TOKEN]`, for a person who approves a call. */
  redactByName(text: string): string {
    return this.#replace(text, ({ name }) => (name ? `[secret ${name}]` : '[secret]'));
  }

  #replace(text: string, labelOf: (secret: Secret) => string): string {
    const found = this.#candidatesIn(text).filter(({ spelling }) => text.includes(spelling));
    // The longest comes first, so that a secret inside another leaves no remnant of it.
    return replaced(
      text,
      found.sort((a, b) => b.spelling.length - a.spelling.length),
      labelOf,
    );
  }

  #candidatesIn(text: string): Secret[] {
    if (this.#secrets.size <= MOST_SEARCHED_SINGLY) return [...this.#secrets.values()];
    const groups = new Set<Secret[]>();
    for (let end = SHORTEST_SECRET; end <= text.length; end++) {
      const group = this.#byEnding.get(text.slice(end - SHORTEST_SECRET, end));
      if (group) groups.add(group);
    }
    return [...groups].flat();
  }
}

/** Searches only the text between the labels, since a label may itself contain another secret's spelling. */
function replaced(text: string, secrets: readonly Secret[], labelOf: (secret: Secret) => string): string {
  const secret = secrets.find(({ spelling }) => text.includes(spelling));
  if (!secret) return text;
  const parts = text.split(secret.spelling);
  return parts.map((part) => replaced(part, secrets, labelOf)).join(labelOf(secret));
}

function spellingsOf(value: string): string[] {
  return [value, new URLSearchParams({ v: value }).toString().slice(2), JSON.stringify(value).slice(1, -1)];
}
