import { spawn } from 'node:child_process';
import type { Logger } from '../core/logger.js';

/** Shows a web page in the user's browser, if there is one. The caller prints the address too. */
export function openInBrowser(url: URL, log: Logger): void {
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  // Not one of our process trees: the browser is the user's, and outlives toolpier.
  spawn(opener, [url.href], { detached: true, stdio: 'ignore' })
    .on('error', (error) => log.debug(`No browser was opened: ${error.message}`))
    .unref();
}
