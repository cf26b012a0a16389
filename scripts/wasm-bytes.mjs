// Reading and writing the numbers, texts and sections of a wasm file.

export const [IMPORT_SECTION, EXPORT_SECTION, CODE_SECTION] = [2, 7, 10];

/** @param {number} value @returns {number[]} */
export const leb = (value) => (value < 128 ? [value] : [128 | (value & 127), ...leb(value >> 7)]);
export const sized = (/** @type {number[]} */ bytes) => [...leb(bytes.length), ...bytes];
export const text = (/** @type {string} */ string) => sized([...Buffer.from(string)]);

/** Reads a section that is a list. It lies from `start`, which is after its id. @param {Buffer} wasm @param {number} id */
export function openSection(wasm, id) {
  let at = 8;
  /** @returns {number} */
  const number = () => (wasm[at++] < 128 ? wasm[at - 1] : wasm[at - 1] - 128 + 128 * number());
  const contents = () => {
    const length = number();
    return wasm.subarray(at, (at += length));
  };
  while (wasm[at++] !== id) contents();
  const start = at;
  const end = number() + at;
  return { start, end, length: number(), number, contents };
}
