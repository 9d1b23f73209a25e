const HEADER_BYTES = 8;
const MEMORY_SECTION = 5;
const ONE_MEMORY_WITH_MAXIMUM = [1, 1];
const PAGES_IN_MIB = 16;

/** Gives a WebAssembly module's memory a maximum. Only the module itself can declare one, so its bytes are edited. */
export function withMemoryCap(module: Buffer, mib: number): Buffer {
  for (let at = HEADER_BYTES; at < module.length; ) {
    const size = readNumber(module, at + 1);
    const end = size.end + size.value;
    if (module[at] === MEMORY_SECTION) {
      const initialPages = readNumber(module, size.end + ONE_MEMORY_WITH_MAXIMUM.length).value;
      const limits = [...ONE_MEMORY_WITH_MAXIMUM, ...bytesOf(initialPages), ...bytesOf(mib * PAGES_IN_MIB)];
      const section = Buffer.from([MEMORY_SECTION, limits.length, ...limits]);
      return Buffer.concat([module.subarray(0, at), section, module.subarray(end)]);
    }
    at = end;
  }
  throw new Error('The installed quickjs-wasi declares no memory that could be limited. Reinstall toolpier.');
}

/** Numbers are in LEB128: seven bits a byte, and the top bit says that more follow. */
function readNumber(bytes: Buffer, at: number): { value: number; end: number } {
  const byte = bytes.readUInt8(at);
  if (byte < 128) return { value: byte, end: at + 1 };
  const { value, end } = readNumber(bytes, at + 1);
  return { value: value * 128 + (byte % 128), end };
}

function bytesOf(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...bytesOf(value >> 7)];
}
