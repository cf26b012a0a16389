// The page's end of the worker, which does one task at a time.
import { proxy, transfer, wrap, type Remote } from 'comlink';
import { Problem } from '../problem.js';
import type { Answer, Service, Tasks } from '../worker/index.js';
import type { Context } from '../worker/task.js';

type Input<Name extends keyof Tasks> = Parameters<Tasks[Name]>[0];
type Output<Name extends keyof Tasks> = Awaited<ReturnType<Tasks[Name]>>;
type Report<Name extends keyof Tasks> = Parameters<Tasks[Name]>[1] extends Context<infer Partial> ? Partial : never;

class Connection {
  readonly service: Remote<Service>;
  hasFailed = false;
  #interrupt?: (problem: Problem) => void;

  constructor() {
    const worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    this.service = wrap(worker);
    worker.onerror = () => {
      worker.terminate();
      this.hasFailed = true;
      this.#interrupt?.(new Problem('The script that does the work, worker.js, failed to load or has crashed.'));
    };
  }

  /** A worker that has failed never answers. */
  watch(answer: Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.#interrupt = reject;
      answer.then(resolve, reject);
    });
  }
}

let connection: Connection | undefined;
let queue: Promise<unknown> = Promise.resolve();

/**
 * Queues a task for the worker. Aborting `signal` skips it if it has not started, so fast typing does not pile up work.
 */
export function callWorker<Name extends keyof Tasks>(
  name: Name,
  input: Input<Name>,
  signal: AbortSignal,
  onProgress?: (partial: Report<Name>) => unknown,
): Promise<Output<Name>> {
  const turn = queue.then(async () => {
    signal.throwIfAborted();
    if (!connection || connection.hasFailed) connection = new Connection();
    const { service } = connection;
    const abort = () => void service.abort();
    signal.addEventListener('abort', abort);
    const ports = Object.values(input).filter((value) => value instanceof MessagePort);
    const report = onProgress && proxy(onProgress as (partial: unknown) => unknown);
    const answer = await connection
      .watch(service.perform(name, transfer(input, ports), report))
      .finally(() => signal.removeEventListener('abort', abort));
    if ('message' in answer) throw new Problem(answer.message, answer.field);
    return answer.output;
  });
  queue = turn.catch(() => {});
  return turn as Promise<Output<Name>>;
}
