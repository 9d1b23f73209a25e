import type { JsonObject } from '../../core/json.js';

export const INPUT_REQUEST_METHODS = new Set(['elicitation/create', 'sampling/createMessage', 'roots/list']);

/**
 * Declared while the clients are not known. Servers register tools by what `initialize` declares, so less would hide
 * tools from a client that can use them; an input request that its client cannot take is refused when it comes.
 */
export const ANY_CLIENT: JsonObject = {
  elicitation: { form: {}, url: {} },
  sampling: { tools: {} },
  roots: { listChanged: true },
};
