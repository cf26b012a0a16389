// Programs written against a release must keep working, so no name or type may go.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as main from 'tensorprep';
import * as slim from 'tensorprep/slim';
import { root } from '../../scripts/shell.mjs';
import { report } from '../support/api-report.mjs';

test('the public types are those of the committed report', () => {
  const path = join(root, 'tests/api/report.txt');
  if (process.env.UPDATE_API) writeFileSync(path, report());
  const advice = 'Only additions are allowed. To record one: UPDATE_API=1 node --test tests/node/api.test.mjs';
  assert.deepEqual(report().split('\n'), readFileSync(path, 'utf8').split('\n'), advice);
  assert.deepEqual(Object.keys(slim), Object.keys(main));
});
