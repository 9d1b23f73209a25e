/** A command for a person to paste into a shell. toolpier never runs it. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}

/** The toolpier command that reads the same config as this process. */
export function ownCommand(words: readonly string[], configFile: string | undefined): string {
  return commandLine(['toolpier', ...words, ...(configFile ? ['--config', configFile] : [])]);
}

/** The command that a user runs to log in to a server or to trust its tools, from any folder. */
export function serverCommand(
  verb: 'login' | 'trust',
  { name, project, configFile }: { name: string; project?: string | undefined; configFile?: string | undefined },
): string {
  return ownCommand([verb, name, ...(project ? ['--project', project] : [])], configFile);
}
