import { overStdio } from '../support/clients.js';
import { loggingCalls } from '../support/servers.js';

/** A config with `run_code` and the tool `up_work {tag, ms}`, which answers with its tag. */
export function codeConfig(box, profile = {}, more = {}) {
  const { entry, ran } = loggingCalls(box);
  const args = box.config({
    ...more,
    audit: { file: box.path('../audit.jsonl') },
    mcpServers: { up: entry, ...more.mcpServers },
    profiles: { default: { code: true, ...profile }, ...more.profiles },
  });
  return { args, ran };
}

/** `run` and `fail` return the text of a script that must succeed, or fail. */
export async function coder(box, profile, more, options) {
  const { args, ran } = codeConfig(box, profile, more);
  const client = await overStdio(box, args, options);
  await client.names();
  const run = (code) => client.ok('run_code', { code });
  const fail = (code) => client.fails('run_code', { code });
  return { client, args, ran, run, fail };
}

export const auditLines = (box) => box.read('../audit.jsonl').trim().split('\n').map(JSON.parse);
