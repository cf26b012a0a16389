import { AudioPreprocessor, presets } from 'tensorprep/audio';

const prep = await AudioPreprocessor.create(presets.whisper);
const { data, dims } = await prep.run({ data: new Int16Array(44_100), sampleRate: 44_100 });
const text = `${dims}: ${[...new Set(data)]}`;
if (globalThis.document) document.querySelector('output').textContent = text;
else console.log(text);
