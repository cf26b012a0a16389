import { checkInteger } from './arguments.js';
import { coreWasm } from './core.js';

/** Checks a seed, or draws one if none is given. */
export function checkSeed(name: string, seed: unknown): number {
  if (seed !== undefined) return checkInteger(name, seed, 0, 2 ** 32 - 1);
  return coreWasm.call((core) => core.randomSeed(name));
}
