// Rust 1.95 compiles `u8x16_narrow_i16x8` to four clamps and then the instruction, which saturates anyway. That costs
// a resize up to 6%, and no safe Rust gives the bare instruction. `src/simd/wasm.rs` keeps the function out of line.
import { readFileSync, writeFileSync } from 'node:fs';
import { stop } from '../shell.mjs';

const NARROW = /^tensorprep::simd::arch::u8x16_narrow_i16x8\b/;

/** Replaces the body of that function by the instruction alone. @param {string} path */
export async function patchNarrow(path) {
  // Imported late, since the build is what installs it.
  const { default: binaryen } = await import('binaryen');
  const module = binaryen.readBinary(readFileSync(path));
  // Binaryen 132's types put `Function` on a module, but it is on the library.
  const functions = /** @type {typeof module.Function} */ (Reflect.get(binaryen, 'Function'));
  const all = Array.from({ length: module.getNumFunctions() }, (_, index) => module.getFunctionByIndex(index));
  const narrow = all.find((func) => NARROW.test(functions.getName(func))) ?? stop(`${path} has no function ${NARROW}`);
  const [low, high] = [0, 1].map((operand) => module.local.get(operand, binaryen.v128));
  functions.setBody(narrow, module.i8x16.narrow_i16x8_u(low, high));
  // Keeps the names of functions, for `PROFILE=1`.
  binaryen.setDebugInfo(true);
  writeFileSync(path, module.emitBinary());
  module.dispose();
}
