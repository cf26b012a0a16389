// `init` of the slim entry, which is given its WebAssembly. These tests share one module, so their order matters.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { init, randperm } from 'tensorprep/slim';
import { fails } from '../support/check.mjs';

const ours = readFileSync(new URL(import.meta.resolve('tensorprep/core.wasm')));

test("another library's module is refused, and a retry with ours works", async () => {
  const empty = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  // A module ends with the name of its build.
  const ofAnotherRelease = Uint8Array.from(ours).fill(0x78, -16);
  for (const wasm of [empty, new WebAssembly.Module(empty), new Response(empty), ofAnotherRelease]) {
    await fails(() => init(wasm), 'not-initialized', /not the 'tensorprep\/core\.wasm' of this release/);
    await fails(() => randperm(1, 0), 'not-initialized', /await init\(\)/);
  }
  await init(new Response(ours));
  assert.deepEqual([...randperm(1, 0)], [0]);
});
