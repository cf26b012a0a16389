// A panic in wasm is a trap, and its message has nowhere to go. The code that would format it is 3% of the module.
import { readFileSync, writeFileSync } from 'node:fs';

/** The functions of Rust's own libraries through which every panic passes. None of them returns. */
const PANIC =
  /^(core|alloc|std|bytemuck)\b.*::(panic\w*|\w+_fail(ed)?|capacity_overflow|handle_(alloc_)?error|something_went_wrong)\b/;

/** Makes each of those trap at once, so that `wasm-opt` can drop all that leads up to it. @param {string} path */
export async function stripPanics(path) {
  // Only now, since the build is what installs it.
  const { default: binaryen } = await import('binaryen');
  const module = binaryen.readBinary(readFileSync(path));
  // Binaryen's types put `Function` on a module, but it is on the library.
  const functions = /** @type {typeof module.Function} */ (Reflect.get(binaryen, 'Function'));
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const func = module.getFunctionByIndex(index);
    if (PANIC.test(functions.getName(func))) functions.setBody(func, module.unreachable());
  }
  // Keeps the names, for profiles.
  binaryen.setDebugInfo(true);
  writeFileSync(path, module.emitBinary());
  module.dispose();
}
