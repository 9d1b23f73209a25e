import { createHash } from 'node:crypto';
import { expect } from 'vitest';
import { z } from 'zod';
import { test } from '../support/scratch.js';
import { plainServer } from './plain-server.js';
import { clientOf } from './support.js';

const SKILLS = 'io.modelcontextprotocol/skills';
const digestOf = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`;
const ask = (client, method, params = {}) => client.request({ method, params }, z.looseObject({}));

/** Lists the skills `refunds` and `payroll` on two pages. `draft` is there too, for those who know its URI. */
function skillServer(box, texts) {
  const textAt = (uri) => `${texts.owner}: see skill://refunds/notes.md, é\r\n${uri}`;
  const entry = (name) => ({
    uri: `skill://${name}/SKILL.md`,
    frontmatter: { name, description: 'How to.', metadata: { uri: 'skill://kept' } },
    resources: ['SKILL.md', 'notes.md']
      .map((file) => `skill://${name}/${file}`)
      .map((uri) => ({ uri, digest: digestOf(textAt(uri)), size: Buffer.byteLength(textAt(uri)) })),
  });
  return plainServer(
    box,
    { resources: {}, extensions: { [SKILLS]: {} } },
    {
      'skills/list': ({ cursor }) =>
        cursor ? { skills: [entry('payroll')] } : { skills: [entry('refunds')], nextCursor: 'more' },
      'skills/get': ({ uri }) => ({ skill: entry(new URL(uri).host) }),
      'resources/read': ({ uri }) => ({ contents: [{ uri, text: textAt(uri) }] }),
    },
  );
}

test.for(['legacy', 'modern'])(
  'a %s client gets the skills of two servers, with digests that hold',
  async (kind, { box }) => {
    const texts = { owner: 'a' };
    const plain = await plainServer(box, { resources: {} }, {});
    const mcpServers = { a: await skillServer(box, texts), b: await skillServer(box, { owner: 'b' }), plain };
    const client = await clientOf(box, 'stdio', { mcpServers }, { kind });
    expect(client.getServerCapabilities().extensions[SKILLS]).toEqual({ directoryRead: true });
    const list = async () => (await ask(client, 'skills/list')).skills;
    await expect.poll(list, { timeout: 10_000 }).toHaveLength(4);

    const skills = await list();
    expect(skills.map(({ uri }) => uri)).toEqual(
      ['a+skill://refunds', 'a+skill://payroll', 'b+skill://refunds', 'b+skill://payroll'].map(
        (root) => `${root}/SKILL.md`,
      ),
    );
    expect((await ask(client, 'skills/get', { uri: skills[2].uri })).skill).toEqual(skills[2]);
    const { skill: unlisted } = await ask(client, 'skills/get', { uri: 'b+skill://draft/SKILL.md' });
    expect(unlisted.frontmatter).toEqual({ name: 'draft', description: 'How to.', metadata: { uri: 'skill://kept' } });
    for (const { uri, digest } of [...skills, unlisted].flatMap(({ resources }) => resources))
      expect(digestOf((await client.readResource({ uri })).contents[0].text), uri).toBe(digest);

    // A server's instructions name a skill by its own URI.
    expect((await ask(client, 'skills/get', { uri: 'skill://refunds/SKILL.md' })).skill).toEqual(skills[0]);
    await expect(ask(client, 'skills/get', { uri: 'plain+skill://x/SKILL.md' })).rejects.toMatchObject({
      code: -32602,
    });

    texts.owner = 'changed';
    await expect.poll(async () => (await list())[0].resources, { timeout: 10_000 }).not.toEqual(skills[0].resources);
  },
);

test("a profile's rules on resources bind skills and their files, and each get is audited", async ({ box }) => {
  const client = await clientOf(box, 'stdio', {
    mcpServers: { a: await skillServer(box, { owner: 'a' }) },
    profiles: { default: { resources: { deny: ['a+skill://payroll/*', '*/notes.md'] } } },
    audit: { file: box.path('../audit.jsonl') },
  });
  const uri = 'a+skill://refunds/SKILL.md';
  const shown = { uri, resources: [{ uri }] };
  await expect.poll(() => ask(client, 'skills/list'), { timeout: 10_000 }).toMatchObject({ skills: [shown] });
  expect(await ask(client, 'skills/get', { uri })).toMatchObject({ skill: shown });
  await expect(ask(client, 'skills/get', { uri: 'skill://payroll/SKILL.md' })).rejects.toThrow(/is not allowed/);
  await client.close();
  expect(
    box
      .read('../audit.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { tool: 'skills/get', source: 'a', outcome: 'ok', arguments: { uri } },
    { tool: 'skills/get', source: 'a', outcome: 'denied' },
  ]);
});

test('a folder is read by its server if that can, and otherwise from the entry of its skill', async ({ box }) => {
  const children = ['today.md', 'notes.md'].map((name) => ({ uri: `skill://daily/${name}`, name }));
  const live = await plainServer(
    box,
    { resources: {}, extensions: { [SKILLS]: { directoryRead: true } } },
    {
      'resources/directory/read': ({ uri, cursor }) => ({ resources: children, nextCursor: `${uri} after ${cursor}` }),
    },
  );
  const client = await clientOf(box, 'stdio', {
    mcpServers: { a: await skillServer(box, { owner: 'a' }), live },
    profiles: { default: { resources: { deny: ['live+*/notes.md'] } } },
  });
  const read = (uri, cursor) => ask(client, 'resources/directory/read', { uri, cursor });
  expect(await read('live+skill://daily', '1')).toEqual({
    resources: [{ uri: 'live+skill://daily/today.md', name: 'today.md' }],
    nextCursor: 'skill://daily after 1',
  });
  await expect
    .poll(() => read('a+skill://refunds'), { timeout: 10_000 })
    .toEqual({
      resources: ['SKILL.md', 'notes.md'].map((name) => ({ uri: `a+skill://refunds/${name}`, name })),
    });
  await expect(read('a+skill://refunds/SKILL.md')).rejects.toMatchObject({ code: -32602 });
});
