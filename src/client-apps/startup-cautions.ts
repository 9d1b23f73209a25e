import type { ClientApp } from './client-apps.js';
import type { Startup } from './start-entry.js';

/** What a person should know before this client starts toolpier in this way. */
export function startupCautions({ id, title }: ClientApp, { variables, args, flags = [] }: Startup): string[] {
  const cautions: string[] = [];
  if ((id === 'claude-desktop' || id === 'zed') && variables.length > 0)
    cautions.push(
      `${title} may not hand on ${variables.join(', ')}, which the config uses. Add them to the entry's "env".`,
    );
  if (id === 'claude-desktop' && !flags.includes('--root'))
    cautions.push(`${title} has no open project, so for git and files name some folders under "roots" in the config.`);
  if (args[0]?.includes('/_npx/'))
    cautions.push("This toolpier is in npx's cache, which may be cleared. Install it, and connect again.");
  return cautions;
}
