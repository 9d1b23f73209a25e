// What `add` tells a person to do about the credentials that a spec asks for.

import type { WantedCredential } from '../sources/openapi/operation.js';
import { shortened } from '../sources/openapi/spec/values.js';

const CHOICES_SHOWN = 7;
const DESCRIPTION_CHARS = 160;

/** `loginCommand` is given if the entry has what a login needs. */
export function credentialSteps(name: string, wanted: readonly WantedCredential[], loginCommand?: string): string[] {
  if (wanted.length === 0) return ['The spec asks for no credential.'];
  const secret = `\${keychain:${name}}`;
  const choices = new Map<string, string>();
  for (const credential of wanted.toSorted((one, other) => rankOf(one) - rankOf(other))) {
    const remark = shortened(credential.description, DESCRIPTION_CHARS).replaceAll('\n', ' ');
    const [what, step] = choiceFor(credential, secret, loginCommand);
    if (!choices.has(step)) choices.set(step, `  ${what}${remark ? ` ("${remark}")` : ''}:\n    ${step}`);
  }
  const shown = [...choices.values()].slice(0, CHOICES_SHOWN);
  const storing = `Store the secret with: toolpier secret set ${name}\nWithout a keychain, write \${file:PATH} or a \${VARIABLE} in its place.`;
  return [
    `The spec asks for ${shown.length > 1 ? 'one of these credentials' : 'a credential'}. A line of JSON goes in the entry "${name}".`,
    ...shown,
    ...(shown.some((choice) => choice.includes(secret)) ? [storing] : []),
  ];
}

/** A key in the query ends up in the logs of proxies, so it is the last to be suggested. */
const rankOf = (wanted: WantedCredential): number => (wanted.kind === 'apiKey' && wanted.in === 'query' ? 1 : 0);

function choiceFor(wanted: WantedCredential, secret: string, loginCommand?: string): [what: string, step: string] {
  const header = (name: string, value: string): string => keyOfEntry('headers', { [name]: value });
  if (wanted.kind === 'apiKey') {
    const what = `An API key in the ${wanted.in === 'query' ? 'query parameter' : wanted.in} ${wanted.name}`;
    if (wanted.in === 'query') return [what, keyOfEntry('query', { [wanted.name]: secret })];
    return [what, wanted.in === 'cookie' ? header('Cookie', `${wanted.name}=${secret}`) : header(wanted.name, secret)];
  }
  if (wanted.kind === 'http') {
    const scheme = wanted.scheme.replace(/^./, (first) => first.toUpperCase());
    const what = /^basic$/i.test(scheme) ? 'A user and a password, as USER:PASSWORD in Base64' : `A ${scheme} token`;
    return [what, header('Authorization', `${scheme} ${secret}`)];
  }
  const oauth = loginSettingsFor(wanted);
  if (wanted.kind === 'oauth' && wanted.tokenUrl && !wanted.authorizationUrl) {
    const client = { grant: 'client_credentials', tokenUrl: wanted.tokenUrl, clientId: 'ID', clientSecret: secret };
    return ["An OAuth client's ID and secret", keyOfEntry('oauth', client)];
  }
  if (!oauth) return ['An OAuth token', header('Authorization', `Bearer ${secret}`)];
  const register = 'Register a client with the service, put its "clientId" and any "clientSecret" in "oauth"';
  return ['An OAuth login', loginCommand ? `${register}, and run: ${loginCommand}` : keyOfEntry('oauth', oauth)];
}

/** The key `oauth` for a login in a browser, if this credential is one. */
export function loginSettingsFor(wanted: WantedCredential): Record<string, string> | undefined {
  if (wanted.kind === 'openIdConnect') return { issuer: wanted.url.replace(/\/\.well-known\/.*$/, '') };
  if (wanted.kind !== 'oauth') return undefined;
  const { authorizationUrl, tokenUrl } = wanted;
  return authorizationUrl && tokenUrl ? { authorizationUrl, tokenUrl } : undefined;
}

function keyOfEntry(key: string, value: Record<string, string>): string {
  return `"${key}": ${JSON.stringify(value, undefined, 1).replace(/\n */g, ' ')}`;
}
