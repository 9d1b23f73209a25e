// SIGHUP both asks for a reload and says that the terminal has closed. Only the terminal itself tells the two apart.
import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';

/** A terminal may send the signal a moment before it closes. */
const LOOK_AFTER_MS = [0, 250, 1000, 3000];

const onTerminal = [0, 1, 2].filter(isatty);

/** Settles when the terminal that toolpier was started in has closed. Under `nohup` there is none. */
export function terminalClosed(): Promise<'SIGHUP'> {
  // Outside Linux, nohup leaves the standard input on the terminal.
  const streams = onTerminal.filter((fd) => fd !== 0 || process.platform === 'linux');
  return new Promise((resolve) => {
    const look = (): void => {
      if (!streams.every(isatty)) resolve('SIGHUP');
    };
    process.on('SIGHUP', () => {
      for (const ms of LOOK_AFTER_MS) setTimeout(look, ms).unref();
    });
  });
}

/** At exit Node.js restores the terminal's modes, and aborts with a core dump if the terminal is gone. */
export function closeLostTerminal(): void {
  for (const fd of onTerminal) if (!isatty(fd)) closeSync(fd);
}
