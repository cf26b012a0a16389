// Each way from a stream to a loop, behind one interface.
import { liveFrames, sendFrames } from 'tensorprep/frames';
import { same } from '../../support/check.mjs';
import { video } from '../../support/elements.mjs';

/** The turns of a loop in a worker, as a loop on the page. The worker's `terminate` is in its `worker`. */
export function inWorker(port) {
  const worker = new Worker(new URL('worker.mjs', import.meta.url), { type: 'module' });
  const ask = (message, transfer) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(message, transfer);
    });
  const loop = {
    worker,
    dropped: 0,
    /** How the worker leaves its loop if the page leaves this one. */
    exit: 'break',
    async *[Symbol.asyncIterator]() {
      let reply = await ask(port, [port]);
      try {
        for (; reply.frame; reply = await ask('next')) {
          loop.dropped = reply.dropped;
          try {
            yield reply.frame;
          } finally {
            reply.frame.close();
          }
        }
        if (reply.error) throw Object.assign(new Error(), reply.error, { name: 'TensorprepError' });
      } finally {
        if (reply.frame) reply = await ask(loop.exit);
        worker.terminate();
        same(reply.leftOpen, [], 'what the worker left open');
      }
    },
  };
  return loop;
}

export const routes = {
  'a stream': async (stream, options) => liveFrames(stream, options),
  'a video': async (stream, options) => liveFrames(await video(stream), options),
  'a port': async (stream, options) => liveFrames(sendFrames(stream.getVideoTracks()[0]), options),
  'a worker': async (stream) => inWorker(sendFrames(stream)),
};

/** Runs a loop, and gives `'ended'` or what it threw. */
export async function outcomeOf(loop, onTurn) {
  try {
    for await (const item of loop) await onTurn(item);
    return 'ended';
  } catch (error) {
    return error;
  }
}

/** One test for each route, or for those that are named. */
export function onRoutes(title, test, names = Object.keys(routes)) {
  return Object.fromEntries(names.map((name) => [`${name}: ${title}`, (engine) => test(routes[name], engine)]));
}
