// A frame and a sound to tensors, as arrays of every element.
import { Preprocessor, init, presets } from 'tensorprep';
import * as audio from 'tensorprep/audio';

export async function results() {
  await init();
  const data = Uint8Array.from({ length: 320 * 240 * 4 }, (_, index) => (index * index) % 251);
  const frame = await new Preprocessor(presets.imagenet).run({ data, width: 320, height: 240 });
  const whisper = await audio.AudioPreprocessor.create(audio.presets.whisper);
  const sound = await whisper.run({ data: new Int16Array(data.buffer), sampleRate: 44_100 });
  return [frame, sound].map(({ dims, data }) => ({ dims, data: [...data] }));
}
