import { fileURLToPath } from 'node:url';

/** The path of an entry point. The build puts this code either in another one beside it, or in a chunk one folder below. */
export function builtFile(name: string): string {
  const isInChunk = new URL('.', import.meta.url).pathname.endsWith('/chunks/');
  return fileURLToPath(new URL(isInChunk ? `../${name}` : name, import.meta.url));
}
