// The built-in sound: a plucked scale under a rising whistle.
import type { Samples } from 'tensorprep/audio';

const [RATE, SECONDS] = [16_000, 4];
const SEMITONES = [0, 2, 4, 5, 7, 9, 11, 12];

export function tune(): Samples {
  const beat = SECONDS / SEMITONES.length;
  const data = Float32Array.from({ length: RATE * SECONDS }, (_, index) => {
    const time = index / RATE;
    const [pitch, since] = [262 * 2 ** (SEMITONES[Math.floor(time / beat)] / 12), time % beat];
    let sample = 0.003 * Math.sin(2 * Math.PI * (1500 + 700 * time) * time);
    for (let harmonic = 1; harmonic <= 6; harmonic++) {
      sample +=
        (0.03 / harmonic) * Math.exp(-(4 + 3 * harmonic) * since) * Math.sin(2 * Math.PI * harmonic * pitch * since);
    }
    return sample;
  });
  return { data, sampleRate: RATE };
}
