// The four model APIs that the clients speak, each as little as they need.
// `offered` gives the request's tools, and `results` its tool results. `stream` gives the events of a turn, which is
// a call `{ id, tool, input }`, or undefined to end the conversation.

const LAST_WORDS = 'Finished.';

const anthropic = {
  path: /\/messages(\?|$)/,
  offered: ({ tools = [] }) => tools,
  results: ({ messages }) => messages.flatMap(({ content }) => content).filter(({ type }) => type === 'tool_result'),
  stream(call, { model }) {
    const usage = { input_tokens: 10, output_tokens: 10 };
    const [block, delta] = call
      ? [
          { type: 'tool_use', id: call.id, name: call.tool.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: LAST_WORDS },
        ];
    const message = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', content: [], model, usage };
    return [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const openAiResponses = {
  path: /\/responses$/,
  offered: ({ tools = [] }) =>
    tools.flatMap((group) => group.tools?.map(({ name }) => ({ name, namespace: group.name })) ?? group),
  results: ({ input }) => input.filter(({ type }) => type === 'function_call_output'),
  stream(call) {
    const id = `resp_${crypto.randomUUID()}`;
    const { name, namespace } = call?.tool ?? {};
    const item = call
      ? { type: 'function_call', call_id: call.id, namespace, name, arguments: JSON.stringify(call.input) }
      : { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text: LAST_WORDS }] };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

const openAiChat = {
  path: /\/chat\/completions$/,
  offered: ({ tools = [] }) => tools.map((tool) => tool.function),
  results: ({ messages }) => messages.filter(({ role }) => role === 'tool'),
  stream(call) {
    const chunk = (choice) => ({ id: 'chat', choices: [{ index: 0, ...choice }] });
    if (!call) return [chunk({ delta: { role: 'assistant', content: LAST_WORDS }, finish_reason: 'stop' })];
    const invocation = { name: call.tool.name, arguments: JSON.stringify(call.input) };
    const delta = {
      role: 'assistant',
      tool_calls: [{ index: 0, id: call.id, type: 'function', function: invocation }],
    };
    return [chunk({ delta, finish_reason: 'tool_calls' })];
  },
};

const gemini = {
  path: /:streamGenerateContent/,
  offered: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  results: ({ contents }) => contents.flatMap(({ parts }) => parts).filter((part) => part.functionResponse),
  stream(call) {
    const part = call ? { functionCall: { name: call.tool.name, args: call.input } } : { text: LAST_WORDS };
    return [{ candidates: [{ finishReason: 'STOP', content: { role: 'model', parts: [part] } }] }];
  },
};

export const MODEL_APIS = [anthropic, openAiResponses, openAiChat, gemini];
