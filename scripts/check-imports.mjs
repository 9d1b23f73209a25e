// Fails when an import points up the list of layers, or across it, or when files import each other in a circle.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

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
const imports = new Map(files.map((file) => [file, importsOf(file)]));
const errors = [
  ...files.flatMap((file) => imports.get(file).flatMap((target) => directionError(file, target) ?? [])),
  ...findCircles().map((circle) => `A circle of imports: ${circle.map((file) => `src/${file}`).join(' -> ')}`),
];
for (const error of errors) console.error(error);
console.log(`Imports: ${files.length} files, ${errors.length} errors`);
process.exitCode = errors.length > 0 ? 1 : 0;

/** Imports of types and lazy imports count too. */
function findCircles() {
  const circles = [];
  const visited = new Set();
  function visit(file, trail) {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file]);
    if (visited.has(file)) return;
    visited.add(file);
    for (const target of imports.get(file) ?? []) visit(target, [...trail, file]);
  }
  for (const file of files) visit(file, []);
  return circles;
}

function importsOf(file) {
  const specifiers = readFileSync(join('src', file), 'utf8').matchAll(/(?:from |import |import\(\s*)'(\.[^']+\.js)'/g);
  const targets = [...specifiers].map(([, specifier]) => join(dirname(file), specifier).replace(/\.js$/, '.ts'));
  return [...new Set(targets)];
}

function directionError(file, target) {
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
