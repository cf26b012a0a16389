// Bundles the browser snippets of the docs as they are written, and runs them on a site that has the files they name.
// Loading the runtimes is slow, so that is in Chromium alone, unless ENGINE names others.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { build } from 'esbuild';
import { root } from '../../scripts/shell.mjs';
import { fixture, same } from '../support/check.mjs';
import { engines } from '../support/engines.mjs';
import { serve } from '../support/server.mjs';

const photos = await fixture('photos');
const tensorOf = (file) => photos.find((item) => item.file === file).imagenet;
const [PHOTO, VIDEO] = ['progressive.jpg', 'untagged.mp4'];
const SHAPE = [1, 3, 224, 224];
const SERVED_RUNTIME = "import { env } from 'onnxruntime-web/wasm'; env.wasm.wasmPaths = '/ort/';";

/** For each snippet of a page, in order: an expression over its variables, what that must give, and what it takes as given. */
const CHECKS = {
  'README.md': [
    [
      '[dims, (await digest(logits.data)) === (await digest(data))]',
      () => [SHAPE, true],
      `import * as ort from 'onnxruntime-web/wasm';
       ort.env.wasm.wasmPaths = '/ort/';
       const session = await ort.InferenceSession.create('/models/classifier/onnx/model.onnx');
       const file = await (await fetch('/photo.jpg')).blob();`,
    ],
    [
      'seen',
      () => [SHAPE, SHAPE, SHAPE],
      `const seen = [];
       const console = { log: (dims) => seen.push(dims) === 3 && camera.getTracks()[0].stop() };`,
    ],
    [
      // The model's one box is its whole input, and so the whole photo.
      '[...boxes, ...scores, ...labels]',
      () => [0, 0, 75, 51, 0.75, 15],
      SERVED_RUNTIME,
    ],
  ],
  'docs/runtimes.md': [
    ['[logits.dims, await digest(logits.data)]', () => [[1, 150528], tensorOf(PHOTO)], SERVED_RUNTIME],
    ['[dims, logits.dims, (await digest(logits.data)) === (await digest(data))]', () => [SHAPE, [1, 150528], true]],
    [
      // With half-pixel centres, tfjs resizes as `tf.image.resize` does.
      `await (async () => {
        const whole = await new Preprocessor({ layout: 'nhwc' }).run(await (await fetch('photo.jpg')).blob());
        const resized = tf.image.resizeBilinear(tf.tensor(whole.data, whole.dims), [224, 224], false, true);
        const difference = tf.sub(tf.mul(tf.add(input, 1), 127.5), resized);
        return [input.shape, (await tf.max(tf.abs(difference)).data())[0] < 0.02];
      })()`,
      () => [[1, 224, 224, 3], true],
    ],
  ],
  'docs/processors.md': [
    [
      '[inputs.pixel_values.type, inputs.pixel_values.dims[1], Number(inputs.image_grid_thw.data[0])]',
      () => ['float32', 1176, 1],
    ],
    [
      // The model's logits are its input, so the pipeline's own call of it shows what it was given.
      `await (async () => {
        const forward = classify.model.forward.bind(classify.model);
        let given;
        classify.model.forward = async (inputs) => (given = await forward(inputs));
        const item = (await fixture('processors')).find(({ name }) => name === 'ViTImageProcessor');
        const pictures = picturesOf(item).map(({ data, width, height }) => new RawImage(data, width, height, 3));
        await classify(pictures);
        const { dims } = item.tensors.pixel_values;
        await checkTensor({ type: 'float32', data: given.logits.data, dims }, item.tensors.pixel_values, 'pixel_values');
        detach();
        await classify(pictures);
        const isStillOurs = await checkTensor({ type: 'float32', data: given.logits.data, dims }, item.tensors.pixel_values).then(() => true, () => false);
        return [labels.length, isStillOurs];
      })()`,
      () => [5, false],
      `import { RawImage, env } from '@huggingface/transformers';
       import { fixture } from '/tests/support/check.mjs';
       import { checkTensor, picturesOf } from '../support/processor-cases.mjs';
       Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: '/models/' });
       env.backends.onnx.wasm.wasmPaths = '/transformers-ort/';`,
    ],
    [
      `await (async () => {
        const forward = classify.model.forward.bind(classify.model);
        let given;
        classify.model.forward = (inputs) => forward((given = inputs));
        const sound = await readAudio('/speech.wav');
        await classify(sound);
        const prep = await AudioPreprocessor.create(fromHuggingFace(classify.processor.feature_extractor.config));
        return [labels.length, (await digest(given.input_values.data)) === (await digest((await prep.run(sound)).data))];
      })()`,
      () => [5, true],
      `import { env } from '@huggingface/transformers';
       import { AudioPreprocessor, fromHuggingFace } from 'tensorprep/audio';
       Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: '/models/' });
       env.backends.onnx.wasm.wasmPaths = '/transformers-ort/';`,
    ],
  ],
  'docs/media.md': [
    [
      `await checkTensor(inputs.pixel_values_videos, processed[0].tensors.pixel_values_videos).then(() => 'equal', String)`,
      // Firefox converts the frames of a file itself.
      (engine, actual) => (engine === 'firefox' ? actual : 'equal'),
      `import { fixture } from '/tests/support/check.mjs';
       import { checkTensor } from '../support/processor-cases.mjs';
       const processed = (await fixture('media')).filter((item) => item.processed);`,
    ],
  ],
  'docs/audio.md': [
    // The file is a sample longer than half a second.
    ['[type, dims, validLength, data.length]', () => ['float32', [1, 80, 3000], 51, 240_000]],
  ],
  'docs/live.md': [
    [
      'seen',
      () => [SHAPE, SHAPE, SHAPE],
      `const seen = [];
       const classify = ({ dims }) => seen.push(dims) === 3 && camera.getTracks()[0].stop();`,
    ],
    [
      'await new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)))',
      () => SHAPE,
      `const worker = new Worker('/worker.js', { type: 'module' });`,
    ],
    [
      '[heard.dims, heard.validLength > 0]',
      () => [[1, 80, 3000], true],
      // The fake microphone beeps now and then, and silence is -1.5.
      `let heard;
       const transcribe = (features) => (heard = features).data.some((level) => level > 0) && microphone.getTracks()[0].stop();`,
    ],
  ],
  'docs/sources.md': [
    ['[dims, await digest(data)]', () => [SHAPE, tensorOf(PHOTO)]],
    // Firefox converts the frames of a file itself.
    ['[dims, await digest(data)]', (engine, actual) => [SHAPE, engine === 'firefox' ? actual[1] : tensorOf(VIDEO)]],
  ],
};

const site = mkdtempSync(join(tmpdir(), 'tensorprep-snippets-'));
after(() => rmSync(site, { recursive: true }));
const peers = join(root, 'tests/peers/node_modules');

function furnishSite() {
  const model = join(site, 'models/classifier');
  mkdirSync(join(model, 'onnx'), { recursive: true });
  cpSync(join(root, 'tests/fixtures/flatten.onnx'), join(model, 'onnx/model.onnx'));
  writeFileSync(join(model, 'config.json'), '{"model_type":"vit"}');
  writeFileSync(join(model, 'preprocessor_config.json'), '{"image_processor_type":"ViTImageProcessor","size":224}');
  const sounds = join(site, 'models/sounds');
  mkdirSync(join(sounds, 'onnx'), { recursive: true });
  cpSync(join(root, 'tests/fixtures/flatten-sound.onnx'), join(sounds, 'onnx/model.onnx'));
  writeFileSync(join(sounds, 'config.json'), '{"model_type":"audio-spectrogram-transformer"}');
  writeFileSync(
    join(sounds, 'preprocessor_config.json'),
    '{"feature_extractor_type":"ASTFeatureExtractor","sampling_rate":16000,"num_mel_bins":128,"max_length":64}',
  );
  mkdirSync(join(site, 'models/qwen'));
  writeFileSync(join(site, 'models/qwen/preprocessor_config.json'), '{"image_processor_type":"Qwen2VLImageProcessor"}');
  mkdirSync(join(site, 'models/whisper'));
  writeFileSync(
    join(site, 'models/whisper/preprocessor_config.json'),
    '{"feature_extractor_type":"WhisperFeatureExtractor"}',
  );
  cpSync(join(root, 'tests/fixtures/detector.onnx'), join(site, 'yolo11n.onnx'));
  cpSync(join(root, 'tests/fixtures/event.wav'), join(site, 'speech.wav'));
  cpSync(join(root, 'tests/fixtures/photos', PHOTO), join(site, 'photo.jpg'));
  cpSync(join(root, 'tests/fixtures/media/video.mp4'), join(site, 'video.mp4'));
  symlinkSync(join(root, 'tests'), join(site, 'tests'));
  const runtimeOf = (folder) => dirname(createRequire(join(peers, folder, 'index.js')).resolve('onnxruntime-web'));
  symlinkSync(runtimeOf('.'), join(site, 'ort'));
  symlinkSync(runtimeOf('@huggingface/transformers'), join(site, 'transformers-ort'));
}

function bundle(contents, file) {
  return build({
    stdin: { contents, resolveDir: dirname(peers) },
    alias: {
      'tensorprep/transformers': join(root, 'pkg/transformers/index.js'),
      'tensorprep/media': join(root, 'pkg/media/index.js'),
      'tensorprep/audio': join(root, 'pkg/audio/index.js'),
      tensorprep: join(root, 'pkg/index.js'),
      'tensorprep/frames': join(root, 'pkg/frames.js'),
    },
    external: ['/tests/*'],
    bundle: true,
    format: 'esm',
    outfile: join(site, file),
  });
}

async function bundleSnippets() {
  const [, inWorker] = /^```js worker\n(.*?)^```/ms.exec(readFileSync(join(root, 'docs/live.md'), 'utf8'));
  await bundle(`${inWorker} const classify = ({ dims }) => postMessage(dims);`, 'worker.js');
  const snippets = [];
  for (const [page, checks] of Object.entries(CHECKS)) {
    const blocks = [...readFileSync(join(root, page), 'utf8').matchAll(/^```js browser\n(.*?)^```/gms)];
    same(blocks.length, checks.length, `the number of snippets in ${page}`);
    for (const [index, [expression, expected, given = '']] of checks.entries()) {
      const file = `snippet-${snippets.length}.js`;
      const probe = `import { digest } from '/tests/support/check.mjs'; export const result = ${expression};`;
      await bundle(given + blocks[index][1] + probe, file);
      snippets.push({ title: `snippet ${index + 1} of ${page}`, file, expected });
    }
  }
  return snippets;
}

furnishSite();
const snippets = await bundleSnippets();

for (const name of process.env.ENGINE?.split(',') ?? ['chromium']) {
  test(name, async (t) => {
    // A library's fallback to its CDN must fail, not hide a wrong path.
    const server = await serve(site, {
      'content-security-policy': "connect-src 'self'; script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'",
    });
    t.after(() => server.close());
    const browser = await engines[name]();
    t.after(() => browser.close());
    for (const { title, file, expected } of snippets) {
      await t.test(title, async () => {
        await browser.goto(`${server.url}/blank`);
        const reply = await browser.evaluate(`import('/tests/support/elements.mjs')
          .then(async ({ photo, video }) => video(await photo('${VIDEO}')))
          .then(() => import('/${file}'))
          .then(({ result }) => result, String)
          .then(JSON.stringify)`);
        same(JSON.parse(reply), expected(name, JSON.parse(reply)));
      });
    }
  });
}
