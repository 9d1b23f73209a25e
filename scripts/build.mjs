// Bundles the program, the library and the console. A few files start much faster than hundreds of modules,
// and splitting keeps what a command does not import out of its start.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { build } from 'rolldown';

// A start needs these, and loads them much faster from the bundle. Every other import must be a dependency.
const BUNDLED = [
  '@modelcontextprotocol/client',
  '@modelcontextprotocol/server',
  'commander',
  'cross-spawn',
  'diff',
  'env-paths',
  'jsonc-parser',
  'lru-cache',
  'p-limit',
  'picomatch',
  'strip-ansi',
  'zod',
];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

function isExternal(specifier, importer) {
  const name = /^(@[^/]+\/)?\w[^/:]*(?=\/|$)/.exec(specifier)?.[0];
  if (!name || !importer || isBuiltin(specifier) || BUNDLED.includes(name)) return false;
  if (name in dependencies) return true;
  if (importer.includes('node_modules')) return false;
  throw new Error(`${importer} imports ${name}. Add it to "dependencies" in package.json.`);
}

const forNode = (input, format, extension) => ({
  input,
  platform: 'node',
  resolve: { mainFields: ['module', 'main'] },
  external: isExternal,
  transform: { target: 'node20' },
  output: {
    dir: 'dist',
    format,
    // Names and lines are kept, so that a stack trace can be read.
    minify: 'dce-only',
    comments: false,
    entryFileNames: `[name].${extension}`,
    chunkFileNames: `chunks/[name]-[hash].${extension}`,
  },
});

rmSync('dist/chunks', { recursive: true, force: true });

const bundles = await build([
  // Node.js loads CommonJS in less time than modules.
  forNode({ toolpier: 'src/cli/main.ts' }, 'cjs', 'cjs'),
  forNode({ sweeper: 'src/system/leftovers/sweeper.ts' }, 'cjs', 'cjs'),
  forNode({ keychain: 'src/system/keychain/worker.ts' }, 'cjs', 'cjs'),
  forNode({ 'script-thread': 'src/gateway/code/worker/main.ts' }, 'esm', 'js'),
  forNode({ 'audit-thread': 'src/gateway/audit/search/worker.ts' }, 'esm', 'js'),
  forNode({ index: 'src/index.ts' }, 'esm', 'js'),
  { input: 'console/main.tsx', tsconfig: 'console/tsconfig.json', output: { dir: 'dist/console', minify: true } },
]);
// By name, which puts the base before the views.
const styles = readdirSync('console/styles').sort();
writeFileSync('dist/console/main.css', styles.map((name) => readFileSync(`console/styles/${name}`, 'utf8')).join(''));

const packageFolders = bundles
  .flatMap(({ output }) => output.flatMap(({ moduleIds = [] }) => moduleIds))
  .flatMap((id) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []);
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...new Set(packageFolders)].sort().map(licenceOf).join('\n\n'));

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `== ${name} ${version} (${license}) ==\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
}
