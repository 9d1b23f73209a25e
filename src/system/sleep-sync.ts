/** Blocks the whole process. It is for short waits in code that also runs at exit, when timers no longer fire. */
export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
