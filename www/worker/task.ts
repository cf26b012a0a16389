// What the worker's tasks have in common.
import { withUserError } from '../problem.js';

export interface Context<Output> {
  signal: AbortSignal;
  /** Sends the page a partial result. Awaiting it also lets the worker receive an abort. */
  report(partial: Output): unknown;
}

/** Awaits an `import()`. Only the parts that need a large module fetch it. */
export function loaded<Module>(loading: Promise<Module>): Promise<Module> {
  const explain = () => 'A script of this page failed to load. Check the connection, and reload the page.';
  return withUserError(undefined, explain, () => loading);
}
