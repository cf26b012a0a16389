/** How long a loop may run before it lets the event loop paint, or deliver an abort. */
const SLICE_MS = 30;

/** Keeps a loop that only ever awaits settled promises from starving timers, input and painting. */
export class Pace {
  #lastRest?: number;

  /** Lets the event loop turn, if this loop has not done so for a while. */
  async rest(): Promise<void> {
    this.#lastRest ??= performance.now();
    if (performance.now() - this.#lastRest <= SLICE_MS) return;
    await nextTask();
    this.#lastRest = performance.now();
  }
}

/** Waits for the event loop's next task. It posts a message, because hidden tabs slow timers to one a second. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
