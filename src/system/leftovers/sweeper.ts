// The program that clears what a killed toolpier left. Each record is an id with a leftover, or an id alone once that
// leftover is gone. Under xargs the records are its arguments; otherwise it waits here for the end of its input.
import { text } from 'node:stream/consumers';
import { clearLeftovers, type Leftover } from './leftover.js';

const GRACE_MS = 1000;

void text(process.stdin).then((input) => {
  const leftovers = new Map<number, Leftover>();
  for (const record of [...process.argv.slice(2), ...input.split('\0')]) {
    const [id, leftover] = parseRecord(record);
    if (leftover) leftovers.set(id, leftover);
    else leftovers.delete(id);
  }
  clearLeftovers([...leftovers.values()], GRACE_MS);
});

/** The last record may be cut short. */
function parseRecord(record: string): [id: number, leftover?: Leftover] {
  try {
    return JSON.parse(record);
  } catch {
    return [-1];
  }
}
