// What Rust compiles and the package has no use for: the messages of panics, and clamps before an instruction that clamps.
import { readFileSync, writeFileSync } from 'node:fs';

/**
 * The functions of Rust's own libraries through which every panic passes. A panic in wasm is a trap, and its message has
 * nowhere to go. The code that would format it is 3% of the module.
 */
const PANIC =
  /^(core|alloc|std|bytemuck)\b.*::(panic\w*|\w+_fail(ed)?|capacity_overflow|handle_(alloc_)?error|something_went_wrong)\b/;

/** The name of a source file, which only a panic's message would read. */
const SOURCE_FILE = /(src|bindings|crates|\/rustc?)\/[\w./-]+\.rs/g;

/**
 * Rust clamps both operands of this instruction first, which engines compile to ten machine instructions for one, at the
 * end of most inner loops. `src/simd/wasm.rs` keeps it out of line.
 */
const NARROW = /^tensorprep::simd::arch::u8x16_narrow_i16x8\b/;

/** Replaces the bodies of those functions, so that `wasm-opt` can drop what they called. @param {string} path */
export async function rewrite(path) {
  // Only now, since the build is what installs it.
  const { default: binaryen } = await import('binaryen');
  const module = binaryen.readBinary(readFileSync(path));
  // Binaryen's types put `Function` on a module, but it is on the library.
  const functions = /** @type {typeof module.Function} */ (Reflect.get(binaryen, 'Function'));
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const func = module.getFunctionByIndex(index);
    if (PANIC.test(functions.getName(func))) functions.setBody(func, module.unreachable());
    if (NARROW.test(functions.getName(func))) {
      const [low, high] = [0, 1].map((operand) => module.local.get(operand, binaryen.v128));
      functions.setBody(func, module.i8x16.narrow_i16x8_u(low, high));
    }
  }
  // Keeps the names, for profiles.
  binaryen.setDebugInfo(true);
  const bytes = Buffer.from(module.emitBinary());
  // Its types also have this method under an older name.
  const { offset, data } = Reflect.get(module, 'getDataSegmentInfo')(module.getDataSegment('.rodata'));
  const start = bytes.indexOf(Buffer.from(data));
  blankLocations(bytes.subarray(start, start + data.byteLength), offset);
  writeFileSync(path, bytes);
  module.dispose();
}

/**
 * Zeroes the name of each source file, and each `Location` in it: four words, for the name's address and length, the line
 * and the column.
 * @param {Buffer} constants @param {number} address where they lie in memory
 */
function blankLocations(constants, address) {
  for (const { 0: name, index } of constants.toString('latin1').matchAll(SOURCE_FILE)) {
    constants.fill(0, index, index + name.length);
    const reference = Buffer.from(Uint32Array.of(address + index, name.length).buffer);
    for (let at; (at = constants.indexOf(reference)) >= 0;) constants.fill(0, at, at + 16);
  }
}
