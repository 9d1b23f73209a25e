const hooks = new Set<() => void>();

/** Runs `hook` once when the process exits, and sets no signal handler. The returned function removes the hook. */
export function onExit(hook: () => void): () => void {
  if (hooks.size === 0) process.on('exit', runHooks);
  hooks.add(hook);
  return () => {
    hooks.delete(hook);
    if (hooks.size === 0) process.off('exit', runHooks);
  };
}

function runHooks(): void {
  for (const hook of hooks) {
    try {
      hook();
    } catch {
      // The process is ending, and the other hooks must still run.
    }
  }
}
