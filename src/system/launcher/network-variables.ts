import { delimiter, isAbsolute } from 'node:path';
import { PROXY_NAMES, proxyVariable } from '../http/proxies.js';

type Environment = Readonly<NodeJS.ProcessEnv>;

/** Each names a file or folder of trusted authorities, for Node.js, OpenSSL, Python, curl, git and others. */
const AUTHORITY_NAMES = `NODE_EXTRA_CA_CERTS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
  GIT_SSL_CAPATH PIP_CERT AWS_CA_BUNDLE DENO_CERT CARGO_HTTP_CAINFO NIX_SSL_CERT_FILE GRPC_DEFAULT_SSL_ROOTS_FILE_PATH
  NPM_CONFIG_CAFILE npm_config_cafile`.split(/\s+/);
const SWITCH_NAMES = ['NODE_USE_ENV_PROXY', 'NODE_USE_SYSTEM_CA', 'UV_NATIVE_TLS', 'DENO_TLS_CA_STORE'];
export const NETWORK_NAMES = [
  ...PROXY_NAMES.flatMap((name) => [name, name.toLowerCase()]),
  ...AUTHORITY_NAMES,
  ...SWITCH_NAMES,
];
const LOOPBACK = ['localhost', '127.0.0.1', '::1'];

/** The proxies and authorities that a program needs on a company's network, but for those that `own` sets. */
export function networkVariables(own: Environment = {}): Environment {
  const names = [...AUTHORITY_NAMES, ...SWITCH_NAMES].filter((name) => process.env[name] !== undefined);
  return { ...Object.fromEntries(names.map((name) => [name, process.env[name]])), ...proxyVariables(own) };
}

/** Each is given in both cases, since programs differ in which they read. Loopback is added to the exceptions. */
export function proxyVariables(own: Environment = {}): Environment {
  const values = new Map(PROXY_NAMES.map((name) => [name, proxyVariable(name)?.value]));
  const hasProxy = [...values].some(([name, value]) => value && name !== 'NO_PROXY');
  const exceptions = values.get('NO_PROXY')?.split(/[\s,]+/) ?? [];
  // Most programs understand `*` only when it stands alone.
  if (exceptions.includes('*')) values.set('NO_PROXY', '*');
  else if (hasProxy) values.set('NO_PROXY', [...new Set([...exceptions, ...LOOPBACK])].filter(Boolean).join(','));
  const variables: Record<string, string> = {};
  for (const [name, value] of values) {
    const spellings = [name, name.toLowerCase()];
    if (!value || spellings.some((spelling) => spelling in own)) continue;
    for (const spelling of spellings) variables[spelling] = value;
  }
  return variables;
}

/** The files and folders of authorities that these variables name. */
export function authorityPaths(variables: Environment): string[] {
  return AUTHORITY_NAMES.flatMap((name) => variables[name]?.split(delimiter) ?? []).filter(isAbsolute);
}
