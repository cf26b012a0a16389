// What the worker's tasks have in common.

export interface Context<Output> {
  signal: AbortSignal;
  /** Sends the page a partial result. Awaiting it gives the page's answer, and lets the worker receive an abort. */
  report(partial: Output): unknown;
}
