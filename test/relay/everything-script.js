// One script for server-everything, run directly and through toolpier. It returns all that its client saw.
import { expect } from 'vitest';
import { z } from 'zod';

const PATIENTLY = { timeout: 15_000 };
const DOCUMENT = 'demo://resource/static/document/features.md';
const SLOW = 'trigger-long-running-operation';

/** The calls of each tool, by its name. The other steps use the rest. */
const CALLS = {
  echo: [{ message: 'héllo "\u2028\n😀' }, { message: 7 }, {}],
  'get-annotated-message': ['error', 'success', 'debug'].map((messageType) => ({ messageType, includeImage: true })),
  'get-resource-links': [{ count: 4 }],
  'get-resource-reference': [
    { resourceType: 'Text', resourceId: 2 },
    { resourceType: 'Blob', resourceId: 3 },
    { resourceId: -1 },
  ],
  'get-structured-content': [{ location: 'Chicago' }],
  'get-sum': [{ a: 0.1, b: 1e21 }],
  'get-tiny-image': [{}],
  'gzip-file-as-resource': ['resource', 'resourceLink'].map((outputType) => ({
    name: `${outputType}.gz`,
    data: 'data:text/plain,hello',
    outputType,
  })),
  'get-roots-list': [{}],
  'trigger-sampling-request': [{ prompt: 'Say hello.', maxTokens: 5 }],
  'trigger-elicitation-request': [{}],
  'trigger-url-elicitation': [{ url: 'https://example.com/form', elicitationId: 'one' }],
};
export const SCRIPTED_TOOLS = [
  ...Object.keys(CALLS),
  SLOW,
  'get-env',
  'simulate-research-query',
  'toggle-simulated-logging',
  'toggle-subscriber-updates',
];

const PROMPTS = {
  'simple-prompt': [{}],
  'args-prompt': [{ city: 'Oslo', state: 'Viken' }, {}],
  'completable-prompt': [{ department: 'Sales', name: 'Eve' }],
  'resource-prompt': [{ resourceType: 'Text', resourceId: '1' }],
};
export const SCRIPTED_PROMPTS = Object.keys(PROMPTS);

/** Options for a client that answers every input request. What it is asked and told goes into `heard`. */
export function listening(kind, heard) {
  const answers = {
    'roots/list': () => ({ roots: [{ uri: 'file:///work', name: 'Work' }] }),
    'sampling/createMessage': () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: 'Hello.' } }),
    'elicitation/create': ({ mode }) => ({ action: 'accept', ...(mode !== 'url' && { content: { name: 'Ana' } }) }),
  };
  return {
    kind,
    capabilities: { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} },
    prepare(client) {
      for (const [method, answer] of Object.entries(answers)) {
        client.setRequestHandler(method, ({ params = {} }) => {
          heard.push({ method, params });
          return answer(params);
        });
      }
      client.fallbackNotificationHandler = async (notification) => void heard.push(notification);
      client.setNotificationHandler('notifications/progress', (notification) => void heard.push(notification));
    },
  };
}

/** `names` turns the server's own names and URIs into those that this client must use. */
export async function runScript(client, heard, { isModern, names, hearsIdleLogs }) {
  const seen = {};
  const _meta = isModern ? { 'io.modelcontextprotocol/logLevel': 'debug' } : {};
  const ask = (method, params = {}, options) =>
    client
      .request({ method, params: { ...params, _meta: { ..._meta, ...params._meta } } }, z.looseObject({}), options)
      .catch(({ code, message, data }) => ({ error: { code, message, data } }));
  const call = (name, args, more, options) =>
    ask('tools/call', { name: names.of(name), arguments: args, ...more }, options);
  const heardOf = (method) => heard.filter((one) => one.method === method).map(({ params }) => params);
  const complete = (ref, name, value, context) =>
    ask('completion/complete', { ref, argument: { name, value }, context });

  // The server adds some tools only after its handshake.
  await expect.poll(client.names, PATIENTLY).toContain(names.of('trigger-url-elicitation'));
  for (const list of ['tools', 'prompts', 'resources', 'resources/templates']) seen[list] = await ask(`${list}/list`);

  for (const [name, calls] of Object.entries(CALLS))
    for (const [index, args] of calls.entries()) seen[`${name} ${index}`] = await call(name, args);
  seen.environment = JSON.parse((await call('get-env', {})).content[0].text).DIFFERENTIAL;
  seen.samplings = heardOf('sampling/createMessage');
  seen.elicitations = heardOf('elicitation/create');

  for (const [name, calls] of Object.entries(PROMPTS))
    for (const [index, args] of calls.entries())
      seen[`${name} ${index}`] = await ask('prompts/get', { name: names.of(name), arguments: args });
  const team = { type: 'ref/prompt', name: names.of('completable-prompt') };
  seen.departments = await complete(team, 'department', 'S');
  seen.members = await complete(team, 'name', '', { arguments: { department: 'Sales' } });

  const link = seen['gzip-file-as-resource 1'].content[0].uri;
  const uris = [...seen.resources.resources.map(({ uri }) => uri), link];
  seen.reads = await Promise.all(uris.map((uri) => ask('resources/read', { uri })));
  seen.missingResource = await ask('resources/read', { uri: names.uri('demo://nothing') });
  for (const [index, { uriTemplate: uri }] of seen['resources/templates'].resourceTemplates.entries()) {
    seen[`template ${index}`] = await ask('resources/read', { uri: uri.replace('{resourceId}', '5') });
    seen[`template ${index} completion`] = await complete({ type: 'ref/resource', uri }, 'resourceId', '5');
  }

  // A client without tasks gets the result of one as an ordinary result.
  const research = await call('simulate-research-query', { topic: 'tides' }, isModern ? {} : { task: { ttl: 60_000 } });
  seen.report = (isModern ? research : await ask('tasks/result', { taskId: research.task.taskId })).content;

  const progressOf = (token) => heardOf('notifications/progress').filter((one) => one.progressToken === token);
  seen.slow = await call(SLOW, { duration: 0.15, steps: 3 }, { _meta: { progressToken: 'slow' } });
  await expect.poll(() => progressOf('slow'), PATIENTLY).toHaveLength(3);
  seen.progress = progressOf('slow');

  const stop = new AbortController();
  const cancelled = call(SLOW, { duration: 3, steps: 60 }, { _meta: { progressToken: 'cancelled' } }, stop);
  await expect.poll(() => progressOf('cancelled').length, PATIENTLY).toBeGreaterThan(0);
  stop.abort('enough');
  seen.cancelled = await cancelled;
  seen.afterCancelling = await call('echo', { message: 'still here' });

  if (isModern) await client.listen({ resourceSubscriptions: [names.uri(DOCUMENT)] });
  else await client.subscribeResource({ uri: names.uri(DOCUMENT) });
  seen.updatesOn = await call('toggle-subscriber-updates', {});
  await expect.poll(() => heardOf('notifications/resources/updated').length, PATIENTLY).toBeGreaterThan(0);
  seen.update = heardOf('notifications/resources/updated')[0];
  seen.updatesOff = await call('toggle-subscriber-updates', {});

  // The server picks each message's level at random.
  const logs = () => heardOf('notifications/message').filter(({ data }) => /level.message/.test(data));
  if (!isModern) await client.setLoggingLevel('debug');
  seen.loggingOn = await call('toggle-simulated-logging', {});
  if (hearsIdleLogs) {
    await expect.poll(() => logs().length, PATIENTLY).toBeGreaterThan(0);
    const [{ level, data }] = logs();
    seen.log = data
      .toLowerCase()
      .replace(level, 'LEVEL')
      .replace(/^LEVEL.level.message/, 'a message of its level');
  }
  seen.loggingOff = await call('toggle-simulated-logging', {});
  return seen;
}
