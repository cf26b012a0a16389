// Counts what the browser's decoders are given, and the frames that are left open. Import it before mediabunny is used.
export const watched = { chunks: [], decoders: [], frames: [], mostOpen: 0 };

const isOpen = (frame) => frame.codedWidth > 0;
export const openFrames = () => watched.frames.filter(isOpen).length;
export const openDecoders = () => watched.decoders.filter(({ state }) => state !== 'closed').length;

export function resetWatch() {
  Object.assign(watched, { chunks: [], decoders: [], frames: [], mostOpen: 0 });
}

function add(frame) {
  watched.frames.push(frame);
  watched.mostOpen = Math.max(watched.mostOpen, openFrames());
  return frame;
}

const { clone } = VideoFrame.prototype;
VideoFrame.prototype.clone = function () {
  return add(clone.call(this));
};
globalThis.VideoFrame = new Proxy(VideoFrame, { construct: (Frame, args) => add(new Frame(...args)) });
globalThis.VideoDecoder = class extends VideoDecoder {
  constructor({ output, error }) {
    super({ output: (frame) => output(add(frame)), error });
    watched.decoders.push(this);
  }

  decode(chunk) {
    watched.chunks.push(chunk.timestamp);
    super.decode(chunk);
  }
};
