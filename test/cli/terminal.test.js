import { expect } from 'vitest';
import { test } from '../support/scratch.js';
import { listing } from '../support/servers.js';

test("tools prints each tool's signature and description", async ({ box }) => {
  const config = box.config({ echo: true, mcpServers: { up: listing('ping') } });
  expect((await box.run(['tools', ...config])).stdout).toMatch(
    /^echo \{message: string\}\n {4}Give .*\nup_ping \{\}\n$/m,
  );
});

test('tools filters by a word in any case, and prints JSON with --json', async ({ box }) => {
  const config = box.config({ echo: true, mcpServers: { up: listing('ping') } });
  const { stdout } = await box.run([...config, 'tools', 'PING', '--json']);
  expect(JSON.parse(stdout).map(({ name }) => name)).toEqual(['up_ping']);
});

test('call reads arguments from stdin and prints a long text whole', async ({ box }) => {
  const content = 'long\n'.repeat(100_000);
  box.write('a.txt', content);
  const read = await box.run(['call', 'read_text_file', '-'], { input: '{"path": "a.txt"}' });
  expect([read.status, read.stdout === content]).toEqual([0, true]);
});

test('call prints the result as JSON with --json', async ({ box }) => {
  expect(JSON.parse((await box.run(['call', 'echo', '{"message":"hi"}', '--json'])).stdout)).toEqual({
    content: [{ type: 'text', text: 'hi' }],
  });
});

test('call exits with 1 when the tool returns an error', async ({ box }) => {
  expect(await box.run(['call', 'read_text_file', '{"path":"absent"}'])).toMatchObject({ status: 1, stdout: '' });
});

test('call starts only the upstream that it needs', async ({ box }) => {
  const other = { command: process.execPath, args: ['-e', `require('fs').writeFileSync('started', '')`], cwd: box.dir };
  const result = await box.run(['call', 'up_ping', ...box.config({ mcpServers: { up: listing('ping'), other } })]);
  expect(result).toMatchObject({ status: 0, stdout: 'ping\n' });
  expect(() => box.read('started')).toThrow('ENOENT');
});

test.for([
  [['call', 'ecoh'], 'Did you mean "echo"?'],
  [['call', 'echo', '{message: hi}'], 'not JSON'],
  [['call', 'echo', '[]'], 'not an object'],
  [['tool'], 'Did you mean "tools"?'],
  [['--http', '99999'], 'up to 65535'],
  [['--profile', 'absent'], 'no profile "absent"'],
  [['wrap'], 'PROGRAM'],
])('wrong usage exits with 2: %j', async ([args, words], { box }) => {
  expect(await box.run(args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
});

test('shared flags may stand before the command', async ({ box }) => {
  const { status, stdout } = await box.run(['-v', '--root', box.dir, '--read-only', 'tools']);
  expect(status).toBe(0);
  expect(stdout).toContain('read_text_file');
  expect(stdout).not.toContain('write_file');
});
