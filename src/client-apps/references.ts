// Rewrites a client's references to variables and files in toolpier's syntax.

import { basename, dirname, sep } from 'node:path';
import { escaped } from '../config/variables.js';
import { absolutePath } from '../system/paths/folders.js';

/** `braces` is `${NAME}`, `editor` is `${env:NAME}`, `shell` also `$NAME`, and `opencode` is `{env:NAME}`. */
export type ReferenceSyntax = 'none' | 'braces' | 'editor' | 'shell' | 'opencode';

const KNOWN_REFERENCE = /^\$\{((env:[^{}:]+|[A-Za-z_]\w*)(:-.*)?)\}$/;
const EDITOR_NAMES = /^\$\{(userHome|workspaceFolder|env:.*|[A-Z][A-Z\d_]*(:-.*)?)\}$/;

export class ReferenceRewriter {
  /** The references that have no counterpart, such as `${input:key}`. */
  readonly blanks = new Set<string>();
  readonly #folders: Map<string, string | undefined>;

  constructor(
    private readonly syntax: ReferenceSyntax,
    private readonly file: string,
    project: string | undefined,
  ) {
    this.#folders = new Map([
      ['workspaceFolder', project],
      ['workspaceRoot', project ?? '${workspaceFolder}'],
      ['workspacePath', project ?? '${workspaceFolder}'],
      ['CLAUDE_PROJECT_DIR', project],
      ['workspaceFolderBasename', project && basename(project)],
      ['CLAUDE_PLUGIN_ROOT', dirname(file)],
      ['extensionPath', dirname(file)],
      ['pathSeparator', sep],
      ['/', sep],
    ]);
  }

  /** `isValue` marks a value of `env` or `headers`. */
  rewrite(value: unknown, isValue = false): unknown {
    if (typeof value !== 'string') return value;
    if (this.syntax === 'none') return escaped(value, isValue);
    if (this.syntax === 'opencode') {
      return escaped(value, isValue)
        .replace(/\{env:([^{}]+)\}/g, '${$1}')
        .replace(/\{file:([^{}]+)\}/g, (_, path: string) => `\${file:${absolutePath(path, dirname(this.file))}}`);
    }
    const braced = this.syntax === 'shell' ? value.replace(/\$([A-Za-z_]\w*)/g, '${$1}') : value;
    return braced.replace(/\$\{([^{}]*)\}/g, (reference, name: string) => {
      const folder = this.#folders.get(name.replace(/:-.*/, ''));
      if (folder !== undefined) return folder;
      if (!(this.syntax === 'editor' ? EDITOR_NAMES : KNOWN_REFERENCE).test(reference)) this.blanks.add(reference);
      return reference;
    });
  }
}
