// A hidden page gets no frame callbacks, and its timers fire once a second. A worker's timers keep their rate.

const SCRIPT = 'onmessage = ({ data }) => setInterval(() => postMessage(null), data);';

/** Calls `tick` at each interval while the page is hidden, until the abort. A policy may forbid the worker. */
export function tickWhileHidden(intervalMs: number, tick: () => void, signal: AbortSignal): void {
  let worker: Worker | undefined;
  const update = () => {
    worker?.terminate();
    worker = document.hidden && !signal.aborted ? startWorker(intervalMs, tick) : undefined;
  };
  document.addEventListener('visibilitychange', update, { signal });
  signal.addEventListener('abort', update);
  update();
}

function startWorker(intervalMs: number, tick: () => void): Worker | undefined {
  const url = URL.createObjectURL(new Blob([SCRIPT], { type: 'text/javascript' }));
  try {
    const worker = Object.assign(new Worker(url), { onmessage: tick });
    worker.postMessage(intervalMs);
    return worker;
  } catch {
    return undefined;
  } finally {
    URL.revokeObjectURL(url);
  }
}
