/** A command for a person to paste into a shell. toolpier never runs it. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** The toolpier command that reads the same config as this process. */
export function ownCommand(words: readonly string[], configFile: string | undefined): string {
  return commandLine(['toolpier', ...words, ...(configFile ? ['--config', configFile] : [])]);
}
