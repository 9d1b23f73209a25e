import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Compiles one module of the source for a script or a test, and returns the URL to import. */
export async function runnable(path) {
  const file = inProject(`node_modules/.cache/toolpier/${path}.mjs`);
  await build({ input: inProject(path), platform: 'node', external: /^[\w@]/, output: { file } });
  return pathToFileURL(file).href;
}
