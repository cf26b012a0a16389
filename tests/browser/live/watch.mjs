// Counts what a loop could leave behind: open frames, readers of a track, playing videos, timers and audio contexts.
import { ok } from '../../support/check.mjs';

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function block(ms) {
  for (const end = performance.now() + ms; performance.now() < end;);
}

export async function until(condition, what) {
  for (const deadline = Date.now() + 20_000; !(await condition()); await sleep(10)) {
    ok(Date.now() < deadline, `gave up waiting for ${typeof what === 'function' ? what() : what}`);
  }
}

/** Each thing that has been made, with its kind and a function that tells whether it is still open. */
const made = new Map();

export function leftOpen() {
  for (const [thing, { isOpen }] of made) if (!isOpen()) made.delete(thing);
  return Array.from(made.values(), ({ kind }) => kind);
}

export const allReleased = () =>
  until(
    () => leftOpen().length === 0,
    () => `the release of ${leftOpen()}`,
  );

function watch(kind, thing, isOpen) {
  leftOpen();
  made.set(thing, { kind, isOpen });
  return thing;
}

function watchMedia(value) {
  if (value instanceof VideoFrame) watch('a frame', value, () => value.codedWidth > 0);
  if (globalThis.AudioData && value instanceof AudioData) watch('audio data', value, () => value.numberOfFrames > 0);
  return value;
}

/** Calls `observe` with the result and the object of each call of a method or getter. */
function after(object, key, observe) {
  const property = Object.getOwnPropertyDescriptor(object, key);
  const part = property.get ? 'get' : 'value';
  const original = property[part];
  property[part] = function (...args) {
    const result = original.apply(this, args);
    observe(result, this, args);
    return result;
  };
  Object.defineProperty(object, key, property);
}

function afterNew(name, observe) {
  if (!globalThis[name]) return;
  globalThis[name] = new Proxy(globalThis[name], { construct: (Class, args) => observe(new Class(...args)) });
}

afterNew('VideoFrame', watchMedia);
afterNew('AudioContext', (context) => watch('an audio context', context, () => context.state !== 'closed'));
after(VideoFrame.prototype, 'clone', watchMedia);
after(ReadableStreamDefaultReader.prototype, 'read', (reading) => reading.then(({ value }) => watchMedia(value)));
after(MessageEvent.prototype, 'data', (data) => watchMedia(data?.frame));
after(ReadableStream.prototype, 'getReader', (reader) => {
  let isOpen = true;
  reader.closed.then(() => (isOpen = false));
  watch('a reader', reader, () => isOpen);
});

const intervals = new Set();
const { setInterval: start, clearInterval: stop } = globalThis;
globalThis.setInterval = (...args) => {
  const id = start(...args);
  intervals.add(id);
  return watch('a timer', id, () => intervals.has(id));
};
globalThis.clearInterval = (id) => stop((intervals.delete(id), id));

if (globalThis.document) {
  after(MediaStreamTrack.prototype, 'clone', (track) => watch('a track', track, () => track.readyState === 'live'));
  // The tests' own videos are in the document.
  after(HTMLMediaElement.prototype, 'play', (_, video) => {
    if (!video.isConnected) watch('a video', video, () => video.srcObject !== null);
  });
}

/** Makes something of the test's own, which does not count. */
export function unwatched(make) {
  const thing = make();
  made.delete(thing);
  return thing;
}
