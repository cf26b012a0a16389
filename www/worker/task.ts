// What the worker's tasks have in common.
import { blaming } from '../problem.js';

export interface Context<Output> {
  signal: AbortSignal;
  /** Shows the page what there is so far. Awaiting it also lets an abort through. */
  report(soFar: Output): unknown;
}

/** Awaits an `import()`. Only the parts that need a large module fetch it. */
export function loaded<Module>(loading: Promise<Module>): Promise<Module> {
  const explain = () => 'A script of this page failed to load. Check the connection, and reload the page.';
  return blaming(undefined, explain, () => loading);
}
