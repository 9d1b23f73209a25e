// Importing this gives the process a home folder if it has none, as a service or a container may not. Without one
// `os.homedir()` throws, and with an empty one the state would land in the working folder.
import { homedir, userInfo } from 'node:os';

/** By convention this is the home of accounts that have none, and nobody but root can create it. */
const NO_HOME = '/nonexistent';

if (!ifKnown(homedir)) process.env.HOME = ifKnown(() => userInfo().homedir) || NO_HOME;

function ifKnown(lookUp: () => string): string | undefined {
  try {
    return lookUp();
  } catch {
    return undefined;
  }
}
