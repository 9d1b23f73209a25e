// docs/rules/code.md states each of these.
const MIB = 2 ** 20;

export const COMPUTING_SECONDS = 10;
export const MEMORY_MIB = 128;
/** QuickJS does not count what an extension allocates, so the engine's whole memory has a limit too. */
export const ENGINE_MIB = 2 * MEMORY_MIB;
export const MOST_CALLS = 1000;
export const CALLS_AT_ONCE = 16;
export const CODE_CHARS = MIB;
/** What is logged past this is dropped, and a larger returned value is an error. */
export const OUTPUT_CHARS = 8 * MIB;
/** Of one result that a script takes, and of the arguments of all its unanswered calls. */
export const DATA_CHARS = 64 * MIB;
/** Waiting for timers while no call runs. */
export const SLEEPING_MINUTES = 5;
/** How long a script that has ended waits for the next of the calls that it left running. */
export const STRAGGLER_SECONDS = 10;

export const RUNNING = { ofOneCaller: 4, inAll: 16 };
export const SUSPENDED = { ofOneCaller: 5, inAll: 20, minutes: 60 };
