// Small apps, outside the checkout, with the packed tarball installed.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { freePort, reachable } from '../support/engines.mjs';

export const EXPECTED = '1x3x2x2: 1 4 7 10 2 5 8 11 3 6 9 12';
export const peers = join(root, 'tests/peers/node_modules');

export const scratch = mkdtempSync(join(tmpdir(), 'tensorprep-packaging-'));
after(() => rmSync(scratch, { recursive: true }));

// Without the variables of the `npm test` that runs us, which would point npm back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_(local_)?prefix|package|lifecycle)/i.test(name)),
);
Object.assign(env, { NEXT_TELEMETRY_DISABLED: '1', NODE_TEST_CONTEXT: undefined, npm_config_audit: 'false' });

/** Runs a program, and gives what it prints. */
export function sh(cwd, program, ...args) {
  try {
    return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity }).trim();
  } catch (error) {
    throw new Error(`${program} ${args.join(' ')} failed:\n${error.stdout}${error.stderr}`, { cause: error });
  }
}

export function pack() {
  return join(scratch, sh(root, 'npm', 'pack', '--silent', '--ignore-scripts', '--pack-destination', scratch));
}

/** A copy of an app, with `what` installed. */
export function install(name, app, what) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  cpSync(new URL(`apps/${app}`, import.meta.url), folder, { recursive: true });
  cpSync(new URL('apps/app/tensor.js', import.meta.url), join(folder, 'tensor.js'));
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  sh(folder, 'npm', 'install', what);
  return folder;
}

/** Starts a server that ends with the test. `command` gets a free port. */
export async function start(t, cwd, command, seconds) {
  const port = await freePort();
  const [program, ...args] = command(String(port));
  // Detached, so that it and its children form one process group to end.
  const server = spawn(program, args, {
    cwd,
    env: { ...env, PORT: port },
    detached: true,
    stdio: ['ignore', 'ignore', 2],
  });
  t.after(() => process.kill(-server.pid));
  await reachable(`http://127.0.0.1:${port}`, seconds);
  return `http://127.0.0.1:${port}`;
}
