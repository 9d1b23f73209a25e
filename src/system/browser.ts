import spawn from 'cross-spawn';
import type { Logger } from '../core/logger.js';

/** Shows a web page in the user's browser, if there is one. The caller prints the address too. */
export function openInBrowser(url: URL, log: Logger): void {
  const opener = process.env.BROWSER || (process.platform === 'darwin' ? 'open' : 'xdg-open');
  // The browser is the user's and outlives toolpier, so its process tree is not tracked.
  spawn(opener, [url.href], { detached: true, stdio: 'ignore' })
    .on('error', (error) => log.debug(`No browser was opened: ${error.message}`))
    .unref();
}
