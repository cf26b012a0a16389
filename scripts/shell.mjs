// Running programs. All that they print goes to stderr, because `npm pack --json` owns stdout while `prepare` runs.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Tools live outside the checkout, so that a fresh clone reuses them. */
export const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tensorprep');

/** @param {string} message */
export function progress(message) {
  console.error(`==> ${message}`);
}

/** @param {string} message @returns {never} */
export function stop(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** @typedef {import('node:child_process').SpawnSyncOptions} Options */

/** Whether a program succeeds. @param {string} program @param {string[]} args @param {Options} [options] */
export function attempt(program, args, options) {
  return spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2], ...options }).status === 0;
}

/**
 * The same without blocking. `show` writes what the program printed, so that nothing is interleaved.
 * @param {string} program @param {string[]} args
 */
export async function attemptInBackground(program, args) {
  const child = spawn(program, args, { cwd: root, stdio: ['ignore', 'pipe', 'pipe'] });
  /** @type {Buffer[]} */
  const printed = [];
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (piece) => printed.push(piece));
  const [status] = await once(child, 'close');
  const show = () => new Promise((resolve) => process.stderr.write(Buffer.concat(printed), resolve));
  return { passed: status === 0, show };
}

/** Runs a program, and stops if it fails. @param {string} program @param {string[]} args @param {Options} [options] */
export function run(program, args, options) {
  if (!attempt(program, args, options)) stop(`${program} ${args.join(' ')} failed`);
}

/** What a program prints, or '' if it fails. @param {string} program @param {string[]} args */
export function output(program, args) {
  const result = spawnSync(program, args, { cwd: root, encoding: 'utf8' });
  return result.status === 0 ? result.stdout.trim() : '';
}

/** The first of `names` that is on PATH. @param {string[]} names */
export function which(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** @param {string} folder */
export function prependToPath(folder) {
  process.env.PATH = folder + delimiter + process.env.PATH;
}
