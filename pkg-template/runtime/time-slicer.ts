/** Time slicing. A loop that awaits only settled promises runs as microtasks, and would starve timers and painting. */
export class TimeSlicer {
  #sliceStart?: number;

  /** `sliceMs` is how long a loop may run before it lets the event loop paint, or deliver an abort. */
  constructor(private readonly sliceMs = 30) {}

  /** Yields to the event loop, if the time slice is used up. */
  async yieldIfDue(): Promise<void> {
    this.#sliceStart ??= performance.now();
    if (performance.now() - this.#sliceStart <= this.sliceMs) return;
    await nextTask();
    this.#sliceStart = performance.now();
  }
}

/** Waits for the event loop's next task. It posts a message, because hidden tabs throttle timers to one a second. */
function nextTask(): Promise<void> {
  // workerd drops the tasks of a request that is cancelled, which would block the calls that are queued behind it.
  if (globalThis.navigator?.userAgent === 'Cloudflare-Workers') return Promise.resolve();
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
