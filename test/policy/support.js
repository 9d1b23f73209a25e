import { existsSync } from 'node:fs';
import { inProject } from '../support/box.js';

export const PRIVATE_SERVER = { command: process.execPath, args: [inProject('test/policy/private-server.js')] };

export const TOKENS = { ada: 'a-long-token-for-the-client-ada', bo: 'a-long-token-for-the-client-bo' };
export const as = (name, options) => ({ headers: { authorization: `Bearer ${TOKENS[name]}` }, ...options });
export const clientsWith = (profiles = {}) =>
  Object.fromEntries(Object.entries(TOKENS).map(([name, token]) => [name, { token, profile: profiles[name] }]));

export function restCall(url, name, args, { headers } = {}) {
  const body = JSON.stringify({ name, arguments: args });
  return fetch(`${url}/tools/call`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body,
  });
}

export function auditLines(box, file = '../home/.local/state/toolpier/audit.jsonl') {
  return existsSync(box.path(file)) ? box.read(file).split('\n').filter(Boolean).map(JSON.parse) : [];
}

export const approvalIn = (refusal) => /toolpier approve (\w+)/.exec(refusal)[1];
