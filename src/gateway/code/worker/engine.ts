import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { MAX_STACK_SIZE, QuickJS, type QuickJSOptions } from 'quickjs-wasi';
import { ENGINE_MIB, MEMORY_MIB } from '../limits.js';
import { withMemoryCap } from './memory-cap.js';
import { completeUrl } from './url.js';

// Node.js has it, but its types come only with those of the DOM.
declare const WebAssembly: { Module: new (bytes: Uint8Array) => QuickJSOptions['wasm'] };

// The extensions use a feature of WebAssembly that is on by default only in later versions.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--experimental-wasm-extended-const');

const { resolve } = createRequire(import.meta.url);
const read = (file: string) => readFileSync(resolve(`quickjs-wasi/${file}`));
const wasm = new WebAssembly.Module(withMemoryCap(read('quickjs.wasm'), ENGINE_MIB));
const extensions = ['url', 'encoding', 'structured-clone'].map((name) => ({
  name,
  wasm: new WebAssembly.Module(read(`${name}.so`)),
}));

export interface Engine {
  vm: QuickJS;
  /** All that it has ever needed at once, which is more than QuickJS counts. It never shrinks. */
  heapMib(): number;
}

/** A new QuickJS, which can reach only the clock and a source of random numbers. */
export async function createEngine(onUnhandledRejection: QuickJSOptions['onUnhandledRejection']): Promise<Engine> {
  let heapMib = (): number => 0;
  const vm = await QuickJS.create({
    wasm,
    extensions,
    memoryLimit: MEMORY_MIB * 2 ** 20,
    maxStackSize: MAX_STACK_SIZE,
    onUnhandledRejection,
    wasi(memory: { buffer: ArrayBuffer }) {
      heapMib = () => memory.buffer.byteLength / 2 ** 20;
      // Standard output may carry the protocol.
      const BAD_DESCRIPTOR = 8;
      return { fd_write: () => BAD_DESCRIPTOR };
    },
  });
  vm.evalCode(`(${completeUrl})()`, 'toolpier');
  return { vm, heapMib: () => heapMib() };
}
