// Files and pixels as the objects that a page has. For browsers.
import { fixtureBytes } from './check.mjs';

export async function photo(file) {
  return new Blob([await fixtureBytes(`photos/${file}`)], {
    type: /\.(mp4|webm)$/.test(file) ? `video/${file.split('.')[1]}` : '',
  });
}

const urlOf = (source) => (source instanceof Blob ? URL.createObjectURL(source) : source);

export function next(target, event) {
  return new Promise((resolve, reject) => {
    target.addEventListener(event, resolve, { once: true });
    target.addEventListener('error', () => reject(new Error(`${target} failed: ${target.error?.message}`)));
  });
}

/** An `<img>` that has loaded a URL or a Blob. */
export async function image(source, properties) {
  const element = Object.assign(new Image(), properties, { src: urlOf(source) });
  await element.decode();
  return element;
}

/** A `<video>` with default settings that has fired `loadeddata` for a URL or a Blob, or one that plays a stream. */
export async function video(source, properties) {
  const live = source instanceof MediaStream;
  const element = Object.assign(document.createElement('video'), live && { muted: true }, properties);
  Object.assign(element, live ? { srcObject: source } : { src: urlOf(source) });
  // Removing a video pauses it, and WebKitGTK 2.50 deadlocks if a track is stopped under a paused one.
  for (const earlier of document.querySelectorAll('video')) if (earlier.srcObject) earlier.srcObject = null;
  document.body.replaceChildren(element);
  await (live ? Promise.all([nextFrame(element), element.play()]) : next(element, 'loadeddata'));
  return element;
}

export const nextFrame = (element) => new Promise((resolve) => element.requestVideoFrameCallback(resolve));

/** Puts opaque RGBA pixels on a canvas. */
export function canvasOf({ data, width, height }, canvas = document.createElement('canvas')) {
  Object.assign(canvas, { width, height });
  canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(data), width, height), 0, 0);
  return canvas;
}

/** Runs `action` with a method or getter replaced by what `wrap` makes of it. */
export async function withStub(object, key, wrap, action) {
  const original = Object.getOwnPropertyDescriptor(object, key);
  const part = original.get ? 'get' : 'value';
  Object.defineProperty(object, key, { ...original, [part]: wrap(original[part]) });
  try {
    return await action();
  } finally {
    Object.defineProperty(object, key, original);
  }
}

/** How many times `action` reads a Blob, which each decoding of a picture file does. */
export async function countFileReads(action) {
  let reads = 0;
  const counting = (read) =>
    function () {
      reads++;
      return read.call(this);
    };
  await withStub(Blob.prototype, 'arrayBuffer', counting, action);
  return reads;
}

/** Runs `action` as if every frame were in a format that the browser cannot name. */
export const withoutFormat = (action) => withStub(VideoFrame.prototype, 'format', () => () => null, action);
