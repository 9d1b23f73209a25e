import {
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, vi } from 'vitest';
import { protectionFor } from '../../src/app/protection.ts';
import { stateFolder } from '../../src/system/paths/folders.ts';
import { createRoots } from '../../src/system/paths/roots.ts';
import { test } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

/** `folders` are paths, or roots. The home folder is the box's. */
function rootsOf(box, { folders = [box.dir], ownFiles = [], unprotect = [] } = {}) {
  vi.stubEnv('HOME', box.home);
  vi.stubEnv('XDG_CONFIG_HOME', join(box.home, '.config'));
  vi.stubEnv('XDG_STATE_HOME', join(box.home, '.local/state'));
  const roots = folders.map((root) => (root.path ? root : { path: root, readOnly: false }));
  return createRoots(roots, protectionFor({ ownFiles, files: { unprotect } }, console));
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

const refused = (roots, path, access, reason) => expect(roots.confine(path, access), path).rejects.toThrow(reason);

test('no path leaves the roots by .., a link, a dangling link or a sibling folder', async ({ box }) => {
  box.write('../work-two/s', 'x');
  link('../work-two', box.path('out'));
  link('../work-two/absent', box.path('dangling'));
  link('out/../work-two/absent', box.path('winding'));
  const roots = rootsOf(box);
  for (const path of ['../work-two/s', `${box.dir}-two/s`, 'out/s', 'out/new/deep', 'dangling', 'winding', '~']) {
    await refused(roots, path, 'write', /^Access denied - path outside allowed directories/);
  }
});

test('a path with NUL is refused', async ({ box }) => {
  const roots = rootsOf(box);
  await refused(roots, 'a\0b', 'read', /NUL/);
});

test('a path that is too long is refused', async ({ box }) => {
  const roots = rootsOf(box);
  await refused(roots, 'a/'.repeat(3000), 'read', /4096 characters/);
});

test('a link that leads outside can itself be replaced', async ({ box }) => {
  box.write('../work-two/s', 'x');
  link('../work-two', box.path('out'));
  const roots = rootsOf(box);
  expect(await roots.confine('out', 'replace')).toBe(box.path('out'));
});

test('whatever the links, a path is returned as the system resolves it, and only if that is inside', async ({
  box,
}) => {
  const name = fc.constantFrom('a', 'b', 'x', 'y', 'z', 'new', '..', '.', 'root', 'root2');
  const path = fc.array(name, { minLength: 1, maxLength: 4 }).map((names) => names.join('/'));
  let accepted = 0;
  const property = fc.asyncProperty(
    fc.tuple(path, path, path),
    fc.array(path, { size: 'small' }),
    async (targets, paths) => {
      const top = join(mkdtempSync(join(box.dir, 'case')), ...'123456789');
      const root = join(top, 'root');
      for (const folder of ['root/a/b', 'root2/a']) mkdirSync(join(top, folder), { recursive: true });
      for (const [index, at] of ['x', 'a/y', 'a/b/z'].entries()) symlinkSync(targets[index], join(root, at));
      const roots = rootsOf(box, { folders: [root] });
      for (const typed of paths) {
        const real = await roots.confine(typed, 'write').catch(() => undefined);
        const inside = (found) => `${found}/`.startsWith(`${root}/`);
        if (existsSync(join(root, typed))) {
          const system = realpathSync.native(join(root, typed));
          expect(real).toBe(inside(system) ? system : undefined);
        }
        if (real === undefined) continue;
        accepted++;
        mkdirSync(real, { recursive: true });
        expect([realpathSync.native(real), inside(real)]).toEqual([real, true]);
      }
    },
  );
  await fc.assert(property, { seed: 20, numRuns: 120 });
  expect(accepted).toBeGreaterThan(100);
});

test('a loop of links is named', async ({ box }) => {
  link('.mcp.json', box.path('.mcp.json'));
  const roots = rootsOf(box);
  await refused(roots, '.mcp.json', 'read', /loop of links/);
});

test('a loop of links under a protected name stops no other write', async ({ box }) => {
  link('.mcp.json', box.path('.mcp.json'));
  const roots = rootsOf(box);
  expect(await roots.confine('a', 'write')).toBe(box.path('a'));
});

test('~ is the home folder', async ({ box }) => {
  const roots = rootsOf(box, { folders: [box.dir, box.home] });
  expect(await roots.confine('~/notes', 'write')).toBe(join(box.home, 'notes'));
});

test('a relative path starts at the base folder', async ({ box }) => {
  const roots = rootsOf(box, { folders: [box.dir, box.home] });
  expect(await roots.confine('notes', 'read', box.home)).toBe(join(box.home, 'notes'));
});

test('either Unicode form finds a name', async ({ box }) => {
  const stored = box.write('cafe\u0301/\u00e9.txt', '');
  const roots = rootsOf(box);
  expect(await roots.confine('caf\u00e9/e\u0301.txt', 'read')).toBe(stored);
});

function nestedRoots(box) {
  box.write('a/docs/drafts/x', '');
  link('a/docs', box.path('shortcut'));
  return rootsOf(box, { folders: [box.dir, { path: box.path('a/docs'), readOnly: true }, box.path('a/docs/drafts')] });
}

test('the innermost root decides whether a path is read-only', async ({ box }) => {
  const roots = nestedRoots(box);
  for (const path of ['a/docs/x', 'shortcut/x', 'a/DOCS/x']) await refused(roots, path, 'write', /read-only/);
  expect(await roots.confine('a/docs/drafts/x', 'replace')).toBe(box.path('a/docs/drafts/x'));
});

test('neither a root nor a folder above one can be replaced', async ({ box }) => {
  const roots = nestedRoots(box);
  for (const path of ['.', 'a', 'a/docs/drafts']) await refused(roots, path, 'replace', /cannot be moved/);
});

test('protected names can be read but not written, in every folder and letter case', async ({ box }) => {
  const roots = rootsOf(box);
  const names = [
    '.git',
    'a/.GIT/hooks/x',
    '.g\u200cit/config',
    'a/mcp-config.json',
    '.mcp.json',
    '.claude/settings.local.json',
  ];
  for (const path of [...names, '.Cursor/MCP.json', 'a/.vscode/mcp.json', 'opencode.jsonc']) {
    await refused(roots, path, 'write', /is protected/);
    expect(await roots.confine(path, 'read')).toBe(box.path(path));
  }
});

test('names that only resemble protected ones can be written', async ({ box }) => {
  const roots = rootsOf(box);
  for (const path of [
    '.gitignore',
    '.github/x',
    'a.git',
    'mcp.json',
    '.claude',
    '.claude/notes.md',
    '.vscode/tasks.json',
  ]) {
    expect(await roots.confine(path, 'write')).toBe(box.path(path));
  }
});

test('a folder that could hold a protected name cannot be replaced', async ({ box }) => {
  const roots = rootsOf(box);
  await refused(roots, 'a/.cursor', 'replace', '".cursor/mcp.json"');
});

test("the user's files are protected, with the folders above them, but not their neighbours", async ({ box }) => {
  box.write(
    '../home/.gitconfig',
    '[includeIf "gitdir:~/w/"]\r\n\tpath = "~/work id" ; mine\r\n[lfs]\r\npath = free\r\n',
  );
  const roots = rootsOf(box, { folders: [box.home, box.dir], ownFiles: [box.path('conf/own.json')] });
  const state = stateFolder();
  for (const path of [
    '~/.gitconfig',
    '~/work id',
    '~/.config/git/config',
    '~/.config/zed/settings.json',
    '~/.gemini/policies/moved-to-toolpier.toml',
    '~/.codex/rules/default.rules',
    '~/.cursor/permissions.json',
    `${state}/x`,
  ]) {
    await refused(roots, path, 'write', /is protected/);
  }
  for (const path of ['~/.config', '~/.config/git', box.path('conf')])
    await refused(roots, path, 'replace', /is protected/);
  expect(await roots.confine('~/free', 'write')).toBe(join(box.home, 'free'));
  expect(await roots.confine(box.path('conf/other.json'), 'replace')).toBe(box.path('conf/other.json'));
});

test("toolpier's state cannot be read", async ({ box }) => {
  const roots = rootsOf(box);
  await refused(roots, `${stateFolder()}/tokens.json`, 'read', /state/);
});

test('what a protected file links to is protected, also when the link is made later', async ({ box }) => {
  const roots = rootsOf(box);
  link(box.path('hop'), join(box.home, '.config/git/config'));
  link('dotfiles/git', box.path('hop'));
  link(box.path('claude'), join(box.home, '.claude'));
  link('../shared.json', box.path('app/.mcp.json'));
  link('servers.json', box.path('app/opencode.json'));
  link('.git/config', box.path('innocent'));
  writeFileSync(box.path('twin'), readFileSync(join(box.home, '.gitconfig')));
  linkSync(box.path('twin'), join(box.home, '.claude.json'));
  for (const path of [
    'dotfiles/git',
    'claude/settings.json',
    'app/.mcp.json',
    'app/servers.json',
    'innocent',
    'twin',
  ]) {
    await refused(roots, path, 'write', /is protected/);
  }
  for (const path of ['hop', 'dotfiles']) await refused(roots, path, 'replace', '"~/.config/git/config"');
  link('dotfiles/editor', box.path('.vscode'));
  expect(await roots.confine('.vscode/tasks.json', 'replace')).toBe(box.path('dotfiles/editor/tasks.json'));
  expect(await roots.confine('dotfiles/vimrc', 'write')).toBe(box.path('dotfiles/vimrc'));
});

test('unprotect overrides the entry that a refusal names, and no other', async ({ box }) => {
  const folders = [box.dir, box.home];
  for (const path of ['.claude/settings.json', '~/.gitconfig']) {
    const { message } = await rootsOf(box, { folders })
      .confine(path, 'write')
      .catch((error) => error);
    const roots = rootsOf(box, { folders, unprotect: [/add "(.*)" to files\.unprotect/.exec(message)[1]] });
    await expect(roots.confine(path, 'write')).resolves.toContain(path.slice(1));
    await refused(roots, '.git/config', 'write', /is protected/);
  }
});
