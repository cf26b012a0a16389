// Tracks which run last wrote each GPU buffer. It is global, since preprocessors may share an `out` buffer.

const lastWriter = new WeakMap<GPUBuffer, symbol | undefined>();

/**
 * Records that `run` has been submitted to write `buffer`. Returns an undo, for when the device rejects the work. It
 * cannot wait for that answer, because a copy that is submitted meanwhile already sees the new tensor.
 */
export function recordWrite(buffer: GPUBuffer, run: symbol): () => void {
  const earlier = lastWriter.get(buffer);
  lastWriter.set(buffer, run);
  return () => wasLastWrittenBy(buffer, run) && lastWriter.set(buffer, earlier);
}

/** Records that a buffer holds no run's tensor any more. */
export function forget(buffer: GPUBuffer): void {
  lastWriter.delete(buffer);
}

export function wasLastWrittenBy(buffer: GPUBuffer, run: symbol): boolean {
  return lastWriter.get(buffer) === run;
}
