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

const REDRAW_MS = 30;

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
    for await (const samples of listen(signal, 'source')) {
      show(await callWorker('extendSpectrogram', { sound: samples, bands, isFirst }, signal));
      isFirst = false;
      await new Promise((resolve) => setTimeout(resolve, REDRAW_MS));
    }
  },

  code: ({ source, bands }) => (source === 'tune' ? wholeSoundCode : liveSoundCode)(Number(bands)),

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
