// The names by which a wasm and its glue call each other are read by no one else, and take over a kilobyte gzipped.
import { readFileSync, writeFileSync } from 'node:fs';
import { EXPORT_SECTION, IMPORT_SECTION, leb, openSection, sized, text } from './wasm-bytes.mjs';

/** The runtime reads the first, and the test for leaks all three. */
const KEPT = ['memory', '__wbindgen_malloc', '__wbindgen_free'];

/** Numbers the imports and exports in both files. @param {string} wasmPath @param {string} gluePath */
export function shortenNames(wasmPath, gluePath) {
  /** @type {Map<string, string>} */
  const short = new Map();
  const shorten = (/** @type {string} */ name) => {
    if (!KEPT.includes(name)) short.set(name, `_${short.size}`);
    return short.get(name) ?? name;
  };
  const wasm = renamed(renamed(readFileSync(wasmPath), IMPORT_SECTION, shorten), EXPORT_SECTION, shorten);
  writeFileSync(wasmPath, wasm);
  // The glue calls exports as `wasm.name`, and lists imports as `name: function`.
  const uses = /(?<=\bwasm\.)\w+|\b__wb\w+(?=: function)/g;
  writeFileSync(
    gluePath,
    readFileSync(gluePath, 'utf8').replace(uses, (name) => short.get(name) ?? name),
  );
}

/**
 * An entry is a name, a kind and an index. An import has its module first, and is always a function here.
 * @param {Buffer} wasm @param {number} id @param {(name: string) => string} rename
 */
function renamed(wasm, id, rename) {
  const { start, end, length, number, contents } = openSection(wasm, id);
  const entries = Array.from({ length }, () => [
    ...(id === IMPORT_SECTION ? sized([...contents()]) : []),
    ...text(rename(contents().toString())),
    number(),
    ...leb(number()),
  ]);
  const section = Buffer.from(sized([...leb(length), ...entries.flat()]));
  return Buffer.concat([wasm.subarray(0, start), section, wasm.subarray(end)]);
}
