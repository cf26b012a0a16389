const SCRIPT = 'onmessage = ({ data }) => setInterval(() => postMessage(null), data);';

/**
 * A timer that keeps its rate in a hidden page, whose own timers fire once a second. It runs in a worker, and never
 * ticks if a content security policy forbids that.
 */
export class Ticker {
  #worker?: Worker;

  constructor(intervalMs: number, tick: () => void) {
    const url = URL.createObjectURL(new Blob([SCRIPT], { type: 'text/javascript' }));
    try {
      this.#worker = Object.assign(new Worker(url), { onmessage: tick });
      this.#worker.postMessage(intervalMs);
    } catch {
      // Most policies refuse a worker by an event, but one that requires Trusted Types throws.
    } finally {
      URL.revokeObjectURL(url);
    }
  }

  stop(): void {
    this.#worker?.terminate();
  }
}
