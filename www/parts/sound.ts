import { tune } from '../built-in/tune.js';
import { shapeOf } from '../page/format.js';
import { listen } from '../page/microphone.js';
import { Part } from '../page/part.js';
import { callWorker } from '../page/worker.js';
import { liveSoundCode, wholeSoundCode } from '../snippets/sound.js';
import type { Spectrogram } from '../worker/sound.js';

interface Settings {
  source: 'tune' | 'microphone';
  bands: string;
}

export const sound = new Part<Settings, Spectrogram>({
  name: 'sound',
  settings: { source: 'tune', bands: '128' },
  // Only the user switches the microphone on.
  unsaved: ['source'],

  async run(settings, { signal, show }) {
    const bands = Number(settings.bands);
    if (settings.source === 'tune')
      return show(await callWorker('spectrogramOfWhole', { sound: tune(), bands }, signal));
    let isFirst = true;
    for await (const blocks of listen(signal, 'source')) {
      show(await callWorker('extendSpectrogram', { blocks, bands, isFirst }, signal));
      isFirst = false;
    }
  },

  code: ({ source, bands }, { sampleRate }) =>
    source === 'tune' ? wholeSoundCode(Number(bands)) : liveSoundCode(Number(bands), sampleRate),

  drawControls(section, { settings: { source }, phase }) {
    const isWaiting = source === 'microphone' && phase === 'waiting';
    section.write(
      'note',
      isWaiting ? 'Waiting for the microphone. The browser must allow it, and have a sound output.' : '',
    );
  },

  drawResult(section, { picture, dims, sampleRate }, { source }) {
    const name = source === 'tune' ? 'The built-in tune' : 'The microphone so far';
    section.paint('spectrogram', picture);
    section.write('caption', `${name}, from ${sampleRate} Hz: ${shapeOf({ dims })}`);
  },
});
