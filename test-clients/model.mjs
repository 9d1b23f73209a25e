import { MODEL_APIS } from './model-apis.mjs';

const fullName = ({ namespace, name = '' }) => (namespace ? `${namespace}__${name}` : name);

/** A model that makes the calls of a script, one a turn, and notes all that it is shown. */
export class ScriptedModel {
  #script = [];
  #heard;

  /**
   * Starts a conversation, and returns the record of it. A step is `{ tool, input, instead }`: it calls the offered
   * tool whose name matches `tool`, or is skipped. With `instead`, the matched name's last word is replaced by that
   * one, so that a tool is called even if it is not offered.
   */
  follow(script) {
    this.#script = script;
    this.#heard = { firstOffered: undefined, results: '', everything: '' };
    return this.#heard;
  }

  answer = (request, response, text) => {
    const api = MODEL_APIS.find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end('{}');
    const body = JSON.parse(text);
    this.#heard.everything += text;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of api.stream(this.#nextCall(api.offered(body), api.results(body)), body)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  };

  #nextCall(offered, results) {
    // A request with no tools is one of the client's own, such as for a title.
    if (offered.length === 0) return undefined;
    this.#heard.firstOffered ??= offered.map(fullName);
    this.#heard.results = JSON.stringify(results);
    const calls = this.#script.flatMap(({ tool: pattern, input = {}, instead }) => {
      const tool = offered.find((candidate) => pattern.test(fullName(candidate)));
      if (!tool) return [];
      const name = instead ? tool.name.replace(/[a-z]+$/, instead) : tool.name;
      return { id: `call_${results.length}`, tool: { ...tool, name }, input };
    });
    return calls[results.length];
  }
}
