// Refusals where memory is short: 14 MiB for the wasm, which is little more than it starts with.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

function underCap(group) {
  const script = fileURLToPath(new URL('../support/capped-memory.mjs', import.meta.url));
  const caps = ['--wasm-max-mem-pages=224', '--max-old-space-size=128'];
  const { endings, after } = JSON.parse(execFileSync(process.execPath, [...caps, script, group], { timeout: 120_000 }));
  assert.deepEqual(after, [7], 'it still works afterwards');
  return endings;
}

test('past each limit, refusal comes before the work, and names that limit', () => {
  const endings = underCap('past');
  const source = readFileSync(new URL('../../src/base/limits.rs', import.meta.url), 'utf8');
  const limits = Array.from(source.matchAll(/pub const (\w+)/g), ([, name]) => name);
  assert.deepEqual(new Set(endings.map(({ name }) => name)), new Set(limits));
  for (const { name, code, message, touched } of endings) {
    assert.equal(code, 'too-large', `${name}: ${message}`);
    assert.match(message, /past the limit of \d+/, name);
    assert.ok(touched < 32e6, `${name} touched ${touched} bytes`);
  }
});

test("below the limits, running out of memory is 'too-large', and a smaller call then works", () => {
  const endings = underCap('growing');
  for (const name of new Set(endings.map((ending) => ending.name))) {
    const own = endings.filter((ending) => ending.name === name);
    assert.equal(own.pop().code, name === 'a long string' ? 'invalid-argument' : 'done', name);
    for (const { n, code, message } of own) {
      assert.match(`${code}: ${message}`, /^too-large: out of memory/, `${name} at ${n}: ${message}`);
    }
  }
});

test('init refuses what is not the module, and can then be retried', () => {
  for (const { name, code } of underCap('init')) assert.match(code, /^(invalid-argument|not-initialized)$/, name);
});
