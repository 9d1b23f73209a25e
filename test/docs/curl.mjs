// As much of curl as the guides use, since the tests need only Node.js and git.
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { header: { type: 'string', short: 'H', multiple: true }, data: { type: 'string', short: 'd' } },
});
const response = await fetch(positionals[0], {
  method: values.data === undefined ? 'GET' : 'POST',
  headers: (values.header ?? []).map((header) => header.split(': ')),
  body: values.data,
});
process.stdout.write(await response.text());
