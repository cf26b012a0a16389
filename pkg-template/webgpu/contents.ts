// Which run's tensor each buffer holds. It is kept for all preprocessors together, since they may share an `out`.

const contents = new WeakMap<GPUBuffer, symbol | undefined>();

/**
 * Records that `run` has been submitted into `buffer`, and gives the undo for when the device refuses it. This cannot
 * wait for the device's answer, because any copy that is submitted meanwhile already sees the new tensor.
 */
export function claim(buffer: GPUBuffer, run: symbol): () => void {
  const earlier = contents.get(buffer);
  contents.set(buffer, run);
  return () => holds(buffer, run) && contents.set(buffer, earlier);
}

/** Records that a buffer holds no run's tensor any more. */
export function forget(buffer: GPUBuffer): void {
  contents.delete(buffer);
}

export function holds(buffer: GPUBuffer, run: symbol): boolean {
  return contents.get(buffer) === run;
}
