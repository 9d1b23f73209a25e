import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { withJsonKey, withoutJsonKey } from '../../src/client-apps/files/jsonc-edit.js';

test('a key is added and removed, however the object is laid out', () => {
  const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' // a, }\n', ' /* , */ ');
  const member = fc.tuple(gap, gap, gap);
  fc.assert(
    fc.property(fc.array(member, { maxLength: 4 }), fc.boolean(), gap, fc.nat(), (members, trailing, end, chosen) => {
      const body = members.map(([a, b, c], at) => `${a}"k${at}":${b}${at}${c}`).join(',');
      const text = `{${body}${trailing && body ? ',' : ''}${end}}`;
      const read = (edited) => {
        const errors = [];
        return [parse(edited, errors, { allowTrailingComma: trailing }), errors];
      };
      const { [`k${chosen % 4}`]: _, ...rest } = parse(text);
      expect(read(withJsonKey(text, ['a', 'b'], [1]))).toEqual([{ ...parse(text), a: { b: [1] } }, []]);
      expect(read(withoutJsonKey(text, [`k${chosen % 4}`]))).toEqual([rest, []]);
    }),
    { seed: 7, numRuns: 500 },
  );
});
