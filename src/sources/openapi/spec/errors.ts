/** Nothing of the spec can be used. */
export class SpecError extends Error {
  override name = 'SpecError';
}

/** A file is absent, out of bounds or not JSON or YAML, and trying again would not help. */
export class BadFileError extends SpecError {}

/** One operation cannot be used. The message is the reason, as a sentence. */
export class UnusableError extends Error {
  override name = 'UnusableError';
}
