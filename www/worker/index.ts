// All the arithmetic of the demo runs here, off the page's thread.
import { expose, proxy } from 'comlink';
import { init } from 'tensorprep';
import * as clips from './clips.js';
import * as config from './config.js';
import * as live from './live.js';
import * as normalise from './normalise.js';
import * as tiles from './tiles.js';

const tasks = {
  live: proxy({ ...live }),
  normalise: proxy({ ...normalise }),
  clips: proxy({ ...clips }),
  tiles: proxy({ ...tiles }),
  config: proxy({ ...config }),
};
export type Tasks = typeof tasks;

// Calls that arrive while the wasm loads wait for it.
const loaded = init();
expose(tasks, {
  postMessage: (message, transfer) => postMessage(message, { transfer }),
  addEventListener: (type, listener) =>
    addEventListener(type, (event) => loaded.finally(() => (listener as EventListener)(event))),
  removeEventListener() {},
});
