// Mounts a FUSE file system at the folder given. With `silent` it answers nothing. With `unopenable` every name in it is a
// file, and only opening one gets no answer. The layouts are those of the kernel's linux/fuse.h.
import { execFileSync } from 'node:child_process';
import { openSync, readSync, writeSync } from 'node:fs';

const [folder, kind] = process.argv.slice(2);
const [LOOKUP, FORGET, GETATTR, OPEN, STATFS, INIT, INTERRUPT, BATCH_FORGET] = [1, 2, 3, 14, 17, 26, 36, 42];
const ENOSYS = 38;

const device = openSync('/dev/fuse', 'r+');
const options = 'fd=3,rootmode=40000,user_id=0,group_id=0';
execFileSync('mount', ['-i', '--no-canonicalize', '-t', 'fuse', '-o', options, 'stalling', folder], {
  stdio: ['ignore', 'ignore', 'inherit', device],
});
writeSync(1, 'mounted\n');

/** Makes `size` bytes with 32-bit numbers at the given offsets. */
function struct(size, fields = {}) {
  const bytes = Buffer.alloc(size);
  for (const [offset, value] of Object.entries(fields)) bytes.writeInt32LE(value, Number(offset));
  return bytes;
}

const attributesOf = (node) => struct(88, { 0: node, 60: node === 1 ? 0o40755 : 0o100644, 64: 1 });
const replies = {
  [INIT]: () => struct(64, { 0: 7, 4: 31, 20: 4096 }),
  [STATFS]: () => struct(80),
  [LOOKUP]: () => Buffer.concat([struct(40, { 0: 2 }), attributesOf(2)]),
  [GETATTR]: (node) => Buffer.concat([struct(16), attributesOf(node)]),
};

if (kind === 'silent') process.stdin.resume();
else serve();

function serve() {
  for (const request = Buffer.alloc(1 << 17); readSync(device, request); ) {
    const operation = request.readUInt32LE(4);
    if ([FORGET, BATCH_FORGET, INTERRUPT, OPEN].includes(operation)) continue;
    const body = replies[operation]?.(request.readUInt32LE(16));
    const header = struct(16, { 0: 16 + (body?.length ?? 0), 4: body ? 0 : -ENOSYS });
    request.copy(header, 8, 8, 16);
    writeSync(device, body ? Buffer.concat([header, body]) : header);
  }
}
