// The program that asks the keychain: one request on standard input, one reply on standard output.
import { text } from 'node:stream/consumers';
import { messageOf } from '../../core/errors.js';
import type { KeychainReply, KeychainRequest, KeychainResults } from './protocol.js';

const SERVICE = 'toolpier';
// The library would otherwise fall back on the kernel's keyring, which a reboot empties.
const OPTIONS = { linux: { store: 'secret-service' } } as const;

async function perform(request: KeychainRequest): Promise<KeychainResults[keyof KeychainResults]> {
  const { Entry, findCredentials } = await import('@napi-rs/keyring');
  const entry = (name: string): InstanceType<typeof Entry> => new Entry(SERVICE, name, OPTIONS);
  switch (request.action) {
    case 'get':
      return request.names.map((name) => entry(name).getPassword());
    case 'set':
      entry(request.name).setPassword(request.value);
      return null;
    case 'remove':
      return entry(request.name).deleteCredential();
    case 'list':
      return findCredentials(SERVICE).map(({ account }) => account);
  }
}

const reply = (answer: KeychainReply<unknown>): void => void process.stdout.write(JSON.stringify(answer));

text(process.stdin)
  .then((input) => perform(JSON.parse(input)))
  .then(
    (result) => reply({ result }),
    (error) => reply({ error: messageOf(error) }),
  );
