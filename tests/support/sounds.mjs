// The sounds of `tests/fixtures/generate/sounds.py`. For Node and browsers.
import { uniform } from './seeded.mjs';

function voice(seed, time, hiss) {
  const phase = 2 * Math.PI * (110 + 30 * seed + 40 * time) * time;
  let harmonics = 0;
  for (let k = 1; k < 13; k++) harmonics += Math.sin(k * phase) / k ** 2;
  return harmonics * Math.sin(13 * time) ** 2 * 0.5 + 0.003 * hiss + 0.01;
}

const KINDS = {
  voice,
  clipped: (...args) => Math.max(-1, Math.min(1, 8 * voice(...args))),
  uneven: (seed, ...args) => voice(seed, ...args) / 30 ** seed,
  noise: (_seed, _time, hiss) => hiss,
  tone: (_, time) => 0.9 * Math.sin(2 * Math.PI * 997 * time),
  silence: () => 0,
};

function channelsOf({ kind, rate, length, channels = 1, int16, int24 }) {
  const quantise = int24
    ? (sample) => Math.trunc(sample * (2 ** 23 - 1)) / 2 ** 23
    : (sample) => sample * (int16 ? 32_767 : 1);
  return Array.from({ length: channels }, (_, seed) => {
    const [hiss, samples] = [uniform(seed, length), new (int16 ? Int16Array : Float32Array)(length)];
    for (let i = 0; i < samples.length; i++) samples[i] = quantise(KINDS[kind](seed, i / rate, hiss[i]));
    return samples;
  });
}

/** Many cases share a sound, which is slow to make. */
const made = new Map();

/** `Samples`, with a list of channels if there are several. */
export function soundOf(sound) {
  const key = JSON.stringify(sound);
  if (!made.has(key)) made.set(key, channelsOf(sound));
  const data = made.get(key).map((samples) => samples.slice());
  return { data: data.length === 1 ? data[0] : data, sampleRate: sound.rate };
}

/** Samples from `start` up to `end` of each channel. */
export function slice(data, start, end) {
  return Array.isArray(data) ? data.map((channel) => channel.subarray(start, end)) : data.subarray(start, end);
}

/** Joins a stream's pieces along their `axis` of time. */
export function joinPieces(pieces, axis) {
  const steps = pieces.reduce((total, { dims }) => total + dims[axis], 0);
  const dims = pieces[0].dims.with(axis, steps);
  const data = new Float32Array(dims.reduce((a, b) => a * b));
  const rows = dims.slice(0, axis).reduce((a, b) => a * b);
  let offset = 0;
  for (let row = 0; row < rows; row++) {
    for (const piece of pieces) {
      const length = piece.data.length / rows;
      data.set(piece.data.subarray(row * length, (row + 1) * length), offset);
      offset += length;
    }
  }
  return { data, dims };
}
