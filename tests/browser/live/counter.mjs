// A source whose frames show their own number.
import { Preprocessor, init } from 'tensorprep/frames';

await init();
const BITS = 16;
const prep = new Preprocessor({ resize: { width: BITS, height: 1, filter: 'nearest' }, dtype: 'uint8' });

export async function numberOf(source) {
  const { data } = await prep.run(source);
  return data.subarray(0, BITS).reduce((number, level, bit) => number | (Number(level > 127) << bit), 0);
}

/** A canvas's stream, which gets a new frame `rate` times a second until its track is stopped. */
export function startCounter(rate = 30) {
  const canvas = Object.assign(document.createElement('canvas'), { width: 160, height: 120 });
  const context = canvas.getContext('2d');
  const stream = canvas.captureStream();
  // `drawnAt` has the time of each frame, by its number.
  const counter = { canvas, stream, track: stream.getVideoTracks()[0], drawnAt: [], isPaused: false };
  const start = performance.now();
  (function draw() {
    if (counter.track.readyState === 'ended') return;
    setTimeout(draw, 1000 / rate - ((performance.now() - start + 2) % (1000 / rate)) + 2);
    if (counter.isPaused) return;
    const number = counter.drawnAt.push(performance.now()) - 1;
    for (let bit = 0; bit < BITS; bit++) {
      context.fillStyle = (number >> bit) & 1 ? 'white' : 'black';
      context.fillRect((bit * canvas.width) / BITS, 0, canvas.width / BITS, canvas.height);
    }
  })();
  return counter;
}
