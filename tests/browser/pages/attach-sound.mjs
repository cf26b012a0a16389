// This page never calls `init`, except in its last test, since sound must work without it.
import { AudioPreprocessor } from 'tensorprep/audio';
import { init } from 'tensorprep/frames';
import { attach } from 'tensorprep/transformers';
import { TOLERANCES } from '../../support/audio-cases.mjs';
import { close, equal, fails, fixture, ok, same, unpack } from '../../support/check.mjs';
import { checkTensor, configOf, picturesOf } from '../../support/processor-cases.mjs';
import { soundOf } from '../../support/sounds.mjs';

const folder = `${location.origin}/tests/peers/node_modules/@huggingface/transformers`;
const library = await import(`${folder}/dist/transformers.min.js`);
library.env.backends.onnx.wasm.wasmPaths = `${folder}/node_modules/onnxruntime-web/dist/`;

const cases = await fixture('attach-sound');
const nameOf = ({ config }) => config.feature_extractor_type;
const first = (stem, group = 'call') =>
  cases.find((item) => item.group === group && nameOf(item) === `${stem}FeatureExtractor`);
const extractorOf = (item, changes) => new library[nameOf(item)]({ ...item.config, ...changes });
const processorOf = (item, changes) => new library.Processor({}, { feature_extractor: extractorOf(item, changes) });
const samplesOf = (item) => soundOf(item.sound).data;
const voice = (length, rate = 16_000) => soundOf({ kind: 'voice', rate, length }).data;

function attached(target, options) {
  attach(target, options);
  return target;
}

function checkTensors(result, tensors, what = 'the result') {
  for (const [key, { dims, values }] of Object.entries(tensors)) {
    ok(result[key] instanceof library.Tensor, `${key} of ${what} is a Tensor of the library`);
    same(result[key].dims, dims, `the dims of ${key} of ${what}`);
    const tolerance = key.endsWith('mask') ? 0 : TOLERANCES.extractor;
    close(Array.from(result[key].data, Number), unpack(values), tolerance, `${key} of ${what}`);
  }
}

/** A real pipeline around a model that records what it is given. */
function pipelineOf(Class, item) {
  const given = [];
  const scores = new library.Tensor('float32', Float32Array.of(0, 1), [1, 2]);
  const model = async (inputs) => (given.push(inputs), { logits: scores, logits_per_audio: scores });
  model.generate = async ({ inputs }) => (given.push({ input_features: inputs }), scores);
  model.config = { model_type: 'whisper', max_source_positions: 50, id2label: ['dog', 'cat'] };
  const tokenizer = Object.assign(() => ({}), { _decode_asr: (chunks) => [`${chunks.length} chunks`] });
  return [new Class({ model, tokenizer, processor: processorOf(item) }), given];
}

export const tests = {
  async "each feature extractor gets Python's features and masks, with the options of its call"() {
    const calls = cases.filter(({ group }) => group === 'call');
    for (const item of calls) {
      const what = `${nameOf(item)} with ${JSON.stringify(item.options)}`;
      const theirs = attached(extractorOf(item));
      for (const samples of [samplesOf(item), Float64Array.from(samplesOf(item))]) {
        const result = await theirs(samples, item.options);
        same(Object.keys(result), Object.keys(item.tensors), `the keys of ${what}`);
        checkTensors(result, item.tensors, what);
      }
    }
    return `${calls.length} calls`;
  },

  async 'each class of transformers.js keeps its keys, types and dims, or is refused by name'() {
    const formOf = (result) => Object.entries(result).map(([key, { type, dims }]) => [key, type, dims]);
    const refused = [];
    for (const [name, Class] of Object.entries(library)) {
      if (!(Class?.prototype instanceof library.FeatureExtractor)) continue;
      const item = cases.find((each) => nameOf(each) === name);
      if (item) {
        // A multiple of Dac's hop, to which only Python pads.
        const [theirs, samples] = [extractorOf(item), voice(2560)];
        const before = formOf(await theirs(samples));
        same(formOf(await attached(theirs)(samples)), before, name);
      } else {
        const theirs = new Class({ ...first('Parakeet').config, num_mel_bins: 80, feature_extractor_type: name });
        await fails(() => attach(theirs), 'unsupported', RegExp(`^config.feature_extractor_type is '${name}'`));
        ok(!Object.hasOwn(theirs, '_call'), `${name} is left as it was`);
        refused.push(name.replace('FeatureExtractor', ''));
      }
    }
    same(refused, ['Chatterbox', 'CohereAsr', 'PyAnnote', 'Snac', 'SpeechT5', 'WeSpeaker']);
  },

  async 'settings and options that cannot be reproduced, and bad sound, are refused by name'() {
    const [whisper, gemma] = [first('Whisper'), first('Gemma4Audio')];
    await fails(() => attach(processorOf(whisper, { dither: 0.1 })), 'unsupported', /^config\.dither/);
    await fails(() => attach(processorOf(first('Clap'), { truncation: 'fusion' })), 'unsupported', /truncation/);
    await fails(() => attach(extractorOf(whisper), { backend: 'pil' }), 'invalid-argument', /^options\.backend/);
    await fails(() => attach(extractorOf(whisper), { processor: 'Nope' }), 'unsupported', /^options\.processor/);
    const model = new library.PreTrainedModel({ model_type: 'encodec', sampling_rate: 24_000 }, {}, {});
    await fails(() => attach(model), 'unsupported', /neither pictures nor sound/);

    const theirs = attached(extractorOf(whisper));
    for (const max_length of [0, 1.5, '800', 16_001]) {
      await fails(() => theirs(voice(800), { max_length }), 'unsupported', /^options\.max_length is /);
    }
    const padded = () => attached(extractorOf(gemma))(voice(800), { padding: 'max_length' });
    await fails(padded, 'unsupported', /^options\.padding is 'max_length'/);
    for (const audio of [undefined, [0, 1], new Int16Array(800), 'speech.wav']) {
      await fails(() => theirs(audio), 'invalid-argument', /^audio must be a Float32Array or a Float64Array/);
    }
    await fails(() => theirs(voice(800).fill(NaN, 5, 6)), 'invalid-argument', /NaN/);
  },

  async 'the class comes from the config, the constructor or the options, and the outer class counts'() {
    const item = first('Whisper');
    const Minified = class extends library.WhisperFeatureExtractor {};
    class WhisperFeatureExtractor extends Minified {}
    const unnamed = { ...item.config, feature_extractor_type: undefined };
    await fails(() => attach(new Minified(unnamed)), 'unsupported', /cannot be told without it/);
    const voxtral = processorOf(item, { processor_class: 'VoxtralProcessor' });
    await fails(() => attach(voxtral), 'unsupported', /^config\.processor_class is 'VoxtralProcessor'/);
    for (const theirs of [
      attached(new WhisperFeatureExtractor(unnamed)),
      attached(new Minified(unnamed), { processor: 'WhisperFeatureExtractor' }),
      attached(voxtral.feature_extractor),
    ]) {
      checkTensors(await theirs(samplesOf(item)), item.tensors);
    }
    const streaming = processorOf(first('Wav2Vec2'), { processor_class: 'MoonshineStreamingProcessor' });
    const { attention_mask: mask } = await attached(streaming)(voice(700));
    equal(mask.data, new BigInt64Array(720).fill(1n, 0, 700));
  },

  async 'changes after attach are followed, and the samples are read at once'() {
    const [usual, changed] = cases.filter((item) => nameOf(item) === 'ASTFeatureExtractor');
    const theirs = attached(extractorOf(usual));
    const samples = samplesOf(usual);
    const pending = theirs(samples);
    samples.fill(0);
    checkTensors(await pending, usual.tensors);
    const { mean, std, max_length, num_mel_bins } = changed.config;
    Object.assign(Object.assign(theirs, { mean, std }).config, { max_length, num_mel_bins });
    checkTensors(await theirs(samplesOf(changed)), changed.tensors);
  },

  async "CLAP's random crop of a long sound is its start"() {
    const [theirs, samples] = [attached(extractorOf(first('Clap'))), voice(60_000, 48_000)];
    const [long, start] = [await theirs(samples), await theirs(samples.subarray(0, 48_000))];
    equal(long.input_features.data, start.input_features.data);
  },

  async 'the classifying pipelines load sound as FFmpeg does, alone or in a batch'() {
    for (const [Class, item, ...rest] of [
      [library.AudioClassificationPipeline, first('AST', 'file'), { top_k: 1 }],
      [library.ZeroShotAudioClassificationPipeline, first('Clap', 'file'), ['dog', 'cat']],
    ]) {
      const [classify, given] = pipelineOf(Class, item);
      attach(classify);
      const sound = soundOf(item.sound);
      const buffer = new AudioBuffer({ length: item.sound.length, numberOfChannels: 2, sampleRate: sound.sampleRate });
      sound.data.forEach((channel, index) => buffer.copyToChannel(channel, index));
      const loader = await AudioPreprocessor.create({ sampleRate: item.config.sampling_rate, load: 'ffmpeg' });
      same((await classify(sound, ...rest)).at(-1).label, 'cat');
      same((await classify([buffer, (await loader.run(sound)).data], ...rest)).length, 2);
      same(given.length, 3);
      for (const inputs of given) checkTensors(inputs, item.chunks[0], nameOf(item));

      await fails(() => classify(new Blob([]), ...rest), 'invalid-argument', /readAudio/);
      await fails(() => classify([sound, { data: sound.data }], ...rest), 'invalid-argument', /^audio\[1\].*Rate/);
    }
  },

  async "Whisper's pipeline takes a long sound in chunks, and refuses to cut it"() {
    const item = first('Whisper', 'file');
    const [transcribe, given] = pipelineOf(library.AutomaticSpeechRecognitionPipeline, item);
    const undo = attach(transcribe);
    const sound = soundOf(item.sound);
    for (const [audio, options] of [[sound], [voice(16_001)], [sound, { chunk_length_s: 1.5 }]]) {
      await fails(() => transcribe(audio, options), 'too-large', /chunk_length_s of at most 1,/);
    }
    same(await transcribe(sound, { chunk_length_s: 1, stride_length_s: 0.25 }), { text: '3 chunks' });
    same(given.length, item.chunks.length);
    given.forEach((inputs, index) => checkTensors(inputs, item.chunks[index], `chunk ${index}`));
    // The library reads a URL itself.
    same(await transcribe(new URL('/tests/fixtures/event.wav', location.origin)), { text: '1 chunks' });

    undo();
    same(
      [transcribe, transcribe.processor.feature_extractor].map((each) => Object.hasOwn(each, '_call')),
      [false, false],
    );
    same(await transcribe(voice(16_001)), { text: '1 chunks' });
  },

  async 'a processor of pictures and sound gets both, and its pictures even if its sound is refused'() {
    await init();
    const pictures = (await fixture('processors')).find(({ name }) => name === 'Gemma4ImageProcessor');
    const images = picturesOf(pictures).map(
      ({ data, width, height, channels }) => new library.RawImage(data, width, height, channels),
    );
    const item = first('Gemma4Audio');
    const gemma = (changes) =>
      new library.Gemma4Processor(
        {},
        {
          tokenizer: Object.assign(() => ({}), { config: { audio_token: '<audio>', image_token: '<image>' } }),
          image_processor: new library.Gemma4ImageProcessor(configOf(pictures)),
          feature_extractor: extractorOf(item, changes),
        },
      );
    const both = gemma();
    const undo = attach(both, { processor: pictures.name });
    const result = await both('<image><audio>', images, samplesOf(item));
    await checkTensor(result.pixel_values, pictures.tensors.pixel_values, 'pixel_values');
    checkTensors(result, item.tensors);
    ok(Object.hasOwn(both.feature_extractor, '_call'), 'the extractor is hooked');
    undo();
    ok(!Object.hasOwn(both.feature_extractor, '_call') && !Object.hasOwn(both.image_processor, '_call'), 'undone');

    const dithered = attached(gemma({ dither: 0.1 }));
    await checkTensor((await dithered('<image>', images)).pixel_values, pictures.tensors.pixel_values, 'pixel_values');
    await fails(() => dithered('<audio>', null, samplesOf(item)), 'unsupported', /^config\.dither/);
  },
};
