// Needs root, and Debian's acl and attr.
import { expect } from 'vitest';
import { writeAtomically } from '../../src/system/atomic-write.ts';
import { test } from '../../test/support/scratch.js';
import { Namespace } from './namespace.js';

const DECORATE = 'chown 1234:4321 a; chmod 2750 a; setfattr -n user.tag -v blue a; setfacl -m u:99:rw a';
const describeIn = (space, folder, names) =>
  space.sh(`cd ${folder}; stat -c '%n %a %u %g %h' ${names}; getfattr -hd -m - ${names}`);
/** Root without its capabilities is bound by permissions, as any user is. */
const AS_A_USER = ['setpriv', '--bounding-set=-all'];

async function setUp(box, script, through) {
  const space = await Namespace.open(box);
  space.mountDisk('far', '4m');
  space.sh(script);
  return { space, files: await space.start(['fs', box.dir], through) };
}

test('a write, an edit and a change of config keep the owner, mode, attributes and ACL', async ({ box }) => {
  const { space, files } = await setUp(box, `echo old > a; ${DECORATE}`);
  const before = describeIn(space, '.', 'a');
  await files.call('write_file', { path: 'a', content: 'new' });
  await files.call('edit_file', { path: 'a', edits: [{ oldText: 'new', newText: 'newer' }] });
  await writeAtomically(box.path('a'), `${box.read('a')} still`);
  expect([box.read('a'), describeIn(space, '.', 'a')]).toEqual(['newer still', before]);
});

test('a write does not give a file the default ACL of its folder', async ({ box }) => {
  const { space, files } = await setUp(box, 'echo old > a; setfacl -d -m u:99:rw .');
  await files.call('write_file', { path: 'a', content: 'new' });
  expect([box.read('a'), space.sh('getfacl -s a')]).toEqual(['new', '']);
});

test('a move to another disk keeps all that a folder is', async ({ box }) => {
  const make = `mkdir -p d/shared; cd d; echo old > a; ${DECORATE}; ln a shared/twin; ln -s a link; chown -h 7 link
    chmod 3775 shared; setfacl -d -m u:99:r shared; truncate -s 20M holes; echo end >> holes; truncate -s 30M holes
    touch -hd 1969-01-01 a link; touch -d '2001-01-01 00:00:00.25' holes shared .`;
  const { space, files } = await setUp(box, make);
  const names = '. a link shared shared/twin holes';
  const look = (folder) =>
    describeIn(space, folder, names) + space.sh(`cd ${folder}; stat -c %y ${names}; cksum holes`);
  const before = look('d');
  expect((await files.call('move_file', { source: 'd', destination: 'far/d' })).text).toBe(
    'Successfully moved d to far/d',
  );
  expect(look('far/d')).toBe(before);
});

test('a move names what the other disk cannot keep', async ({ box }) => {
  const { space, files } = await setUp(box, 'echo old > a; setfattr -n user.tag -v blue a');
  space.mountDisk('plain', '1m', 'ramfs');
  const { text } = await files.call('move_file', { source: 'a', destination: 'plain/a' });
  expect(text).toContain('could not keep: the attribute user.tag');
});

test.for([
  ['a read-only folder', 'chmod 555 d/z'],
  ['a mount', 'mount -t tmpfs none d/z; touch d/z/b'],
])('a folder that holds %s is neither partly deleted nor partly moved', async ([, obstacle], { box }) => {
  const { space, files } = await setUp(box, `mkdir -p d/z; touch d/a d/z/b; ${obstacle}`, AS_A_USER);
  const before = space.sh('find . | sort');
  const deleted = await files.call('delete_file', { path: 'd', recursive: true });
  const moved = await files.call('move_file', { source: 'd', destination: 'far/new/d' });
  const refusal = { isError: true, text: expect.stringContaining('d/z') };
  expect([deleted, moved, space.sh('find . | sort')]).toEqual([refusal, refusal, before]);
});
