import { delimiter, isAbsolute } from 'node:path';
import type { Environment } from '../../../system/launcher/environment.js';
import { proxyVariables } from '../../../system/launcher/network-variables.js';

export type Setting = readonly [key: string, value: string];

// The user's identity, config and transport pass through. Other GIT_ variables may redirect git or reshape its output.
const INHERITED_VARIABLE =
  /^GIT_((AUTHOR|COMMITTER)_\w+|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|(SSH|SSL|LFS|HTTP|PROXY_SSL)\w*|EXEC_PATH|TEMPLATE_DIR|DEFAULT_\w+|ATTR_NOSYSTEM)$/;

const FIXED_VARIABLES = {
  LANGUAGE: 'en',
  GIT_EDITOR: ':',
  GIT_SEQUENCE_EDITOR: ':',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  SSH_ASKPASS_REQUIRE: 'never',
  GCM_INTERACTIVE: 'never',
  GPG_TTY: undefined,
  // A read takes no lock, and so does not rewrite the index.
  GIT_OPTIONAL_LOCKS: '0',
  // No transport is allowed by default, because even `git show` fetches in a partial clone.
  GIT_ALLOW_PROTOCOL: '',
};

/** These settings override whatever the user or the repository has configured. */
export const FIXED_SETTINGS: readonly Setting[] = Object.entries({
  // The output has one format.
  'color.ui': 'false',
  'color.advice': 'false',
  'color.branch': 'false',
  'color.diff': 'false',
  'color.status': 'false',
  'column.ui': 'never',
  'column.branch': 'never',
  'column.status': 'never',
  'core.quotepath': 'false',
  'diff.relative': 'false',
  'diff.suppressblankempty': 'false',
  'i18n.logoutputencoding': 'UTF-8',
  'log.showsignature': 'false',
  'status.displaycommentprefix': 'false',
  // `git diff` would write the index.
  'diff.autorefreshindex': 'false',
  // A submodule is only entered to see whether it has changes.
  'diff.submodule': 'short',
  'status.submodulesummary': 'false',
  'submodule.recurse': 'false',
  // Nothing goes on in the background after a call.
  'gc.auto': '0',
  'maintenance.auto': 'false',
});

/** Returns the environment for git. `settings` override every config file, also in the programs that git starts. */
export function gitEnvironment(settings: readonly Setting[] = []): Environment {
  const kept = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('GIT_') || INHERITED_VARIABLE.test(name),
  );
  // Git runs inside the repository, where a relative entry would find the repository's own programs.
  const PATH = process.env.PATH?.split(delimiter).filter(isAbsolute).join(delimiter) || undefined;
  const env: NodeJS.ProcessEnv = { ...Object.fromEntries(kept), ...proxyVariables(), ...FIXED_VARIABLES, PATH };
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  env.GIT_CONFIG_COUNT = String(count);
  return env;
}
