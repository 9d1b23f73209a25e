// A server may bring up a resource that the caller did not ask for, and that its profile denies.
import { ToolError } from '../../core/errors.js';
import { isJsonObject, type JsonObject } from '../../core/json.js';

type UriTest = (uri: string) => boolean;

const LEFT_OUT = { type: 'text', text: '[A resource that your profile denies was left out.]' };

/** Replaces the links to hidden resources, and the embedded ones, in a result of `tools/call` or `prompts/get`. */
export function withoutHiddenBlocks(result: JsonObject, isHidden: UriTest): JsonObject {
  const shown = (block: unknown): unknown => {
    if (!isJsonObject(block)) return block;
    const holder = block.type === 'resource' ? block.resource : block.type === 'resource_link' && block;
    return holdsUri(holder, isHidden) ? LEFT_OUT : block;
  };
  const inMessage = (message: unknown): unknown =>
    isJsonObject(message) ? { ...message, content: shown(message.content) } : message;
  const { content, messages } = result;
  return {
    ...result,
    ...(Array.isArray(content) && { content: content.map(shown) }),
    ...(Array.isArray(messages) && { messages: messages.map(inMessage) }),
  };
}

/** Reading one URI, such as a folder's, can give the contents of others. */
export function withoutHiddenContents(result: JsonObject, isHidden: UriTest): JsonObject {
  if (!Array.isArray(result.contents) || result.contents.length === 0) return result;
  const contents = result.contents.filter((one) => !holdsUri(one, isHidden));
  if (contents.length > 0) return { ...result, contents };
  throw new ToolError('That URI leads only to resources that the "resources" rules of your profile deny.', 'denied');
}

/** Leaves out the values that would make `template` the URI of a hidden resource. */
export function withoutHiddenCompletions(
  result: JsonObject,
  template: string,
  { argument, context }: JsonObject,
  isHidden: UriTest,
): JsonObject {
  const { completion } = result;
  if (!isJsonObject(completion) || !Array.isArray(completion.values) || !isJsonObject(argument)) return result;
  const given = isJsonObject(context) && isJsonObject(context.arguments) ? context.arguments : {};
  const values = completion.values.filter(
    (value) => !isHidden(expand(template, { ...given, [String(argument.name)]: value })),
  );
  if (values.length === completion.values.length) return result;
  const { total: _total, ...fields } = completion;
  return { ...result, completion: { ...fields, values } };
}

/** RFC 6570 without its escaping, which rules see through anyway. A variable with no value keeps its name. */
function expand(template: string, values: JsonObject): string {
  return template.replace(/\{([+#./;?&]?)([^{}]*)\}/g, (_, operator: string, list: string) => {
    const isNamed = /[;?&]/.test(operator);
    const parts = list.split(',').map((variable) => {
      const name = variable.replace(/\*$|:\d+$/, '');
      return `${isNamed ? `${name}=` : ''}${values[name] ?? `{${name}}`}`;
    });
    const separator = /[./;&]/.test(operator) ? operator : operator === '?' ? '&' : ',';
    return operator.replace('+', '') + parts.join(separator);
  });
}

function holdsUri(holder: unknown, test: UriTest): boolean {
  return isJsonObject(holder) && typeof holder.uri === 'string' && test(holder.uri);
}
