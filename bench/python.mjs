// Python as a contender, where `npm run test:python` or `npm run fixtures` has installed it.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { root } from '../scripts/shell.mjs';
import { python } from '../scripts/setup/toolchain.mjs';
import { isComparing } from './race.mjs';

const SERVE = `
import json, sys, torch
torch.set_num_threads(1)
for line in sys.stdin:
    name, *values = json.loads(line)
    globals()[name](*values)
    print(flush=True)
`;

/**
 * Runs `source` on one thread, beside the fixtures' generators. `contender(label, name, ...values)` is then an object to
 * spread into a race's contenders, which calls its function `name`. It is empty where Python takes no part.
 */
export function startPython(source) {
  if (isComparing() || !existsSync(python)) return { contender: () => ({}), stop() {} };
  const cwd = join(root, 'tests/fixtures/generate');
  const child = spawn(python, ['-c', source + SERVE], { cwd, stdio: ['pipe', 'pipe', 'inherit'] });
  const replies = createInterface(child.stdout)[Symbol.asyncIterator]();
  const call = async (message) => {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    if ((await replies.next()).done) throw new Error('Python stopped');
  };
  return { contender: (label, ...message) => ({ [label]: () => call(message) }), stop: () => child.stdin.end() };
}
