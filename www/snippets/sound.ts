import { moduleOf } from './module.js';

const imports = { 'tensorprep/audio': ['AudioPreprocessor', 'presets'] };
const setUp = (bands: number) => [
  `const spec = { ...presets.desed, mel: { ...presets.desed.mel, nMels: ${bands} } };`,
  'const prep = await AudioPreprocessor.create(spec);',
];

export function wholeSoundCode(bands: number): string {
  return moduleOf({
    imports,
    setUp: setUp(bands),
    inputs: { sound: 'an AudioBuffer, or { data, sampleRate } with a Float32Array of samples' },
    body: ['const { type, data, dims } = await prep.run(sound);', 'return { type, data, dims };'],
  });
}

export function liveSoundCode(bands: number, sampleRate: number): string {
  return moduleOf({
    imports,
    setUp: [
      ...setUp(bands),
      "// The sampleRate of the microphone's AudioContext.",
      `const stream = prep.stream(${sampleRate});`,
    ],
    inputs: { block: 'the next samples, a Float32Array for each channel, as an AudioWorklet gets them' },
    body: ['// The steps that this block completes, which are often none.', 'return stream.push(block);'],
  });
}
