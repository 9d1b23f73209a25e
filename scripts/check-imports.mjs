// Fails when an import points up the list of layers, or across it.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize, sep } from 'node:path';

// Folders on one line never import each other.
const LAYERS = [
  ['index.ts'],
  ['cli', 'library'],
  ['server'],
  ['app'],
  ['gateway', 'sources'],
  ['client-apps', 'learn'],
  ['mcp'],
  ['credentials'],
  ['config'],
  ['system'],
  ['core'],
];

const files = readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
const faults = files.flatMap((file) => importsOf(file).flatMap((target) => faultOf(file, target) ?? []));
for (const fault of faults) console.error(fault);
console.log(`Import direction: ${files.length} files, ${faults.length} faults`);
process.exitCode = faults.length > 0 ? 1 : 0;

function importsOf(file) {
  const specifiers = readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import |import\(\s*)'(\.[^']+\.js)'/g);
  return [...specifiers].map(([, specifier]) => normalize(join(dirname(file), specifier)));
}

function faultOf(file, target) {
  const [from, to] = [file, target].map(partOf);
  if (depthOf(from) < 0) return `src/${file}: "${from}" is in no layer`;
  if (from === to || depthOf(to) > depthOf(from)) return undefined;
  return `src/${file}: ${from} may not import ${to} (${target})`;
}

/** Each source is a part of its own. */
function partOf(file) {
  const [top, next] = file.split(sep);
  return top === 'sources' ? `sources/${next}` : top;
}

function depthOf(part) {
  return LAYERS.findIndex((layer) => layer.includes(part.split('/')[0]));
}
