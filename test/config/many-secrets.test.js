import { expect, test } from 'vitest';
import { Redactor } from '../../src/system/redactor.js';

test.for([3, 3000])('each of %i secrets is hidden, the longest first, until it is removed', (count) => {
  const redactor = new Redactor();
  for (let at = 0; at < count; at++) redactor.add(`token-${at}-ending`);
  redactor.add('inner-secret', 'INNER');
  redactor.add('outer inner-secret too', 'OUTER');
  redactor.remove('token-1-ending');
  expect(redactor.redact('token-0-ending token-1-ending token-2-ending')).toBe('[hidden] token-1-ending [hidden]');
  expect(redactor.redactByName('outer inner-secret too, inner-secret, outer+inner-secret+too')).toBe(
    '[secret OUTER], [secret INNER], [secret OUTER]',
  );
});
