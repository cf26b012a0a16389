// Gzip looks back only 32 kB, so a wasm compresses better if functions that are alike lie side by side.
import { readFileSync, writeFileSync } from 'node:fs';
import { CODE_SECTION, leb, openSection, sized, text } from './wasm-bytes.mjs';

/** Functions are compared by the runs of this many bytes that they share. */
const RUN_BYTES = 6;
/** How much less a function counts with each one that follows it. */
const FADING = 0.9;

/** Names each function after its place in a good order, for `--reorder-functions-by-name`. @param {string} path */
export function nameByLikeness(path) {
  const wasm = readFileSync(path);
  const order = chain(bodiesOf(wasm).map(runsOf));
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === 'function');
  const names = order.map((body, place) => ({ index: imported.length + body, name: String(place).padStart(6, '0') }));
  const entries = names.sort((a, b) => a.index - b.index).flatMap(({ index, name }) => [...leb(index), ...text(name)]);
  const functionNames = [1, ...sized([...leb(names.length), ...entries])];
  writeFileSync(path, Buffer.concat([wasm, Buffer.from([0, ...sized([...text('name'), ...functionNames])])]));
}

/** The code of each function that a wasm defines. @param {Buffer} wasm */
function bodiesOf(wasm) {
  const { length, contents } = openSection(wasm, CODE_SECTION);
  return Array.from({ length }, contents);
}

/** @param {Buffer} body */
function runsOf(body) {
  return new Set(Array.from({ length: body.length - RUN_BYTES + 1 }, (_, at) => body.readUIntLE(at, RUN_BYTES)));
}

/** Of the functions that are left, the next is always the one most like the latest. @param {Set<number>[]} runs */
function chain(runs) {
  /** @type {Map<number, number[]>} */
  const holders = new Map();
  for (const [index, own] of runs.entries()) {
    for (const run of own) {
      if (!holders.has(run)) holders.set(run, []);
      holders.get(run)?.push(index);
    }
  }
  const order = [0];
  let shared = new Float64Array(runs.length);
  const left = new Set([...runs.keys()].slice(1));
  while (left.size > 0) {
    const last = runs[order[order.length - 1]];
    shared = shared.map((amount) => amount * FADING);
    for (const run of last) {
      // A run that few functions have says more about them than one that all have.
      const others = holders.get(run) ?? [];
      for (const index of others) shared[index] += 1 / others.length;
    }
    const likeness = (/** @type {number} */ index) => shared[index] / Math.sqrt(runs[index].size + 1);
    const next = [...left].reduce((best, index) => (likeness(index) > likeness(best) ? index : best));
    order.push(next);
    left.delete(next);
  }
  return order;
}
