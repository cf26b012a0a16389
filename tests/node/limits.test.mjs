// TypeScript's copies of the crate's limits.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { root } from '../../scripts/shell.mjs';

/** The constants that a Rust or TypeScript file declares, by name. They are whole numbers, so BigInts compute them. */
function constantsOf(file) {
  const constants = {};
  const declarations = readFileSync(join(root, file), 'utf8').matchAll(/^\w+ const (\w+)(?:: \w+)? = (.*);$/gm);
  for (const [, name, value] of declarations) {
    const expression = value.replace('i32::MAX as usize', '(1 << 31) - 1').replace(/\b\d[\d_]*/g, '$&n');
    constants[name] = runInNewContext(expression, { ...constants });
  }
  return constants;
}

test("each limit in TypeScript equals the crate's of that name", () => {
  const [crate, copies] = ['src/base/limits.rs', 'pkg-template/runtime/limits.ts'].map(constantsOf);
  assert.ok('BYTES' in copies);
  assert.deepEqual(copies, Object.fromEntries(Object.keys(copies).map((name) => [name, crate[name]])));
});
