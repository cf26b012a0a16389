import { AudioPreprocessor, presets } from 'tensorprep/audio';
import { TOLERANCES, casesOf, checkAudioCase, checkDesed, checkFileCase } from '../../support/audio-cases.mjs';
import { equal, fails, same } from '../../support/check.mjs';
import { noise } from '../../support/seeded.mjs';
import { joinPieces, soundOf } from '../../support/sounds.mjs';

const TAP = `registerProcessor('tap', class extends AudioWorkletProcessor {
  process([channels]) {
    if (channels.length > 0) this.port.postMessage(channels);
    return true;
  }
});`;

const stereo = soundOf({ kind: 'voice', rate: 48_000, length: 128 * 375, channels: 2 });

function audioBuffer({ data, sampleRate }) {
  const buffer = new AudioBuffer({ length: data[0].length, numberOfChannels: data.length, sampleRate });
  data.forEach((channel, index) => buffer.copyToChannel(channel, index));
  return buffer;
}

export const tests = {
  async "samples, mels, filter banks and extractors give Python's numbers"() {
    for (const item of Object.keys(TOLERANCES).flatMap(casesOf)) await checkAudioCase(item);
    for (const item of casesOf('file')) await checkFileCase(item);
    await checkDesed();
  },

  async 'an AudioBuffer gives what its channels give'() {
    const prep = await AudioPreprocessor.create(presets.desed);
    equal((await prep.run(audioBuffer(stereo))).data, (await prep.run(stereo)).data);
    equal(prep.stream(48_000).push(audioBuffer(stereo)).data, prep.stream(48_000).push(stereo.data).data);
  },

  async 'an AudioData of any format is read as Python reads PCM, and may be closed at once'(engine) {
    // With none of our code, WebKitGTK 2.50 crashes on an AudioData until its media have started, and on any `copyTo`
    // that converts nothing.
    document.createElement('audio').canPlayType('audio/wav');
    const layouts = engine === 'webkit' ? [''] : ['', '-planar'];
    const prep = await AudioPreprocessor.create({ sampleRate: 8000 });
    const bytes = noise(1, 800);
    for (const [type, data, toFloat] of [
      ['u8', bytes.subarray(0, 200), (level) => (level - 128) / 128],
      ['s16', new Int16Array(bytes.buffer, 0, 200), (level) => level / 2 ** 15],
      ['s32', new Int32Array(bytes.buffer), (level) => Math.fround(level) / 2 ** 31],
      ['f32', stereo.data[0].subarray(5000, 5200), (level) => level],
    ]) {
      for (const format of layouts.map((layout) => type + layout)) {
        const audio = new AudioData({
          format,
          data,
          sampleRate: 8000,
          numberOfFrames: 100,
          numberOfChannels: 2,
          timestamp: 0,
        });
        const pending = prep.run(audio);
        audio.close();
        const sample = (index, channel) => toFloat(data[format === type ? 2 * index + channel : index + 100 * channel]);
        const mean = Float32Array.from({ length: 100 }, (_, index) => (sample(index, 0) + sample(index, 1)) / 2);
        equal((await pending).data, mean, format);
        await fails(() => prep.run(audio), 'invalid-argument', /closed/);
      }
    }
  },

  async "an AudioWorklet's blocks, streamed, equal the whole"() {
    const prep = await AudioPreprocessor.create(presets.desed);
    const context = new OfflineAudioContext(2, 128 * 375, 48_000);
    await context.audioWorklet.addModule(URL.createObjectURL(new Blob([TAP], { type: 'text/javascript' })));
    const [source, tap] = [
      new AudioBufferSourceNode(context, { buffer: audioBuffer(stereo) }),
      new AudioWorkletNode(context, 'tap'),
    ];
    const [stream, pieces] = [prep.stream(context.sampleRate), []];
    const heard = new Promise((resolve) => {
      tap.port.onmessage = ({ data }) => pieces.push(stream.push(data)) === 375 && resolve();
    });
    source.connect(tap).connect(context.destination);
    source.start();
    await Promise.all([context.startRendering(), heard]);
    const [joined, whole] = [joinPieces([...pieces, stream.flush()], 2), await prep.run(stereo)];
    same(joined.dims, whole.dims);
    equal(joined.data, whole.data);
  },
};
