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

export function liveSoundCode(bands: number): string {
  return moduleOf({
    imports: { 'tensorprep/audio': [...imports['tensorprep/audio'], 'liveSound'] },
    setUp: setUp(bands),
    inputs: { microphone: 'a MediaStream' },
    body: [
      'let stream;',
      'for await (const { data, sampleRate } of liveSound(microphone)) {',
      '  stream ??= prep.stream(sampleRate);',
      '  // The steps that these samples complete, which may be none.',
      '  yield stream.push(data);',
      '}',
    ],
  });
}
