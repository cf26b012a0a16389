// Picture files, which our own decoders read.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crc32, deflateSync } from 'node:zlib';
import {
  Preprocessor,
  VideoTransform,
  decodeImage,
  imageFolder,
  init,
  memoryBytes,
  presets,
  rasterFromSource,
} from 'tensorprep';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { digest, equal, fails, fixtureBytes } from '../support/check.mjs';
import { caseNamed, checkDamaged, checkPicture, damaged, intact, pictureBytes } from '../support/picture-cases.mjs';

await init();
const imagenet = new Preprocessor(presets.imagenet);

/** The pixels of a file, once they are shown to be Pillow's. */
async function pillowsPixels(name) {
  const { data, dims } = await decodeImage(pictureBytes(name));
  assert.equal(await digest(data), caseNamed(name).rgb);
  const area = dims[1] * dims[2];
  return {
    data: data.map((_, i) => data[(i % 3) * area + Math.floor(i / 3)]),
    width: dims[2],
    height: dims[1],
    channels: 3,
  };
}

function pngChunk(kind, body) {
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from(kind), body, Buffer.alloc(4)]);
  chunk.writeUInt32BE(body.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

/** An RGB PNG of this size, whose `rows` may be too few or wrong. */
function png(width, height, rows, interlaced = 0) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, interlaced]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const chunks = [pngChunk('IHDR', header), pngChunk('IDAT', deflateSync(rows)), pngChunk('IEND', Buffer.alloc(0))];
  return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), ...chunks]);
}

/** A JPEG that declares another size. Like libjpeg, the decoder makes the missing blocks grey. */
function resizedJpeg(name, width, height) {
  const file = Buffer.from(pictureBytes(name));
  const frame = file.indexOf(Buffer.of(0xff, name.startsWith('progressive') ? 0xc2 : 0xc0));
  file.writeUInt16BE(height, frame + 5);
  file.writeUInt16BE(width, frame + 7);
  return file;
}

test('the decoders load with the first file, and not before', async () => {
  const before = memoryBytes();
  await imagenet.run({ data: new Uint8Array(4), width: 1, height: 1 });
  assert.equal(memoryBytes(), before);
  await imagenet.run(pictureBytes('baseline-420.jpg'));
  assert.ok(memoryBytes() > before);
});

test('a baseline JPEG or a PNG of 48 megapixels takes no more wasm memory than a small one', async () => {
  const before = memoryBytes();
  for (const file of [resizedJpeg('baseline-420.jpg', 8000, 6000), png(8000, 6000, Buffer.alloc(24_001 * 6000))]) {
    assert.deepEqual((await imagenet.run(file)).mapping.source, { width: 8000, height: 6000 });
  }
  assert.equal(memoryBytes(), before);
  assert.ok(before <= 48e6);
});

test('the memory of a large file that is decoded whole is given back', async () => {
  const before = memoryBytes();
  await imagenet.run(Buffer.concat([Buffer.from('P6 6000 5000 255\n'), Buffer.alloc(90e6)]));
  assert.ok(memoryBytes() <= before);
  await checkPicture(caseNamed('baseline-420.jpg'));
});

test("files of every kind give Pillow's pixels", async () => {
  assert.ok(intact.length >= 200);
  for (const item of intact) await checkPicture(item);
});

test('damaged files are refused where Pillow refuses them', async () => {
  for (const item of damaged) await checkDamaged(item);
});

test('a file may be a Blob, a File, an ArrayBuffer, or a view into a larger buffer', async () => {
  const [file, expected] = [pictureBytes('exif-6.jpg'), caseNamed('exif-6.jpg').imagenet];
  const view = Buffer.concat([Buffer.alloc(3), file, Buffer.alloc(5)]).subarray(3, -5);
  const long = new Blob([file, new Uint8Array(40e6)]);
  for (const source of [new Blob([file]), new File([file], 'photo.png'), file.buffer, view, long]) {
    assert.equal(await digest((await imagenet.run(source)).data), expected);
  }
});

test('every call that takes a source gets the same pixels', async () => {
  const regions = [{ x: 2, y: 3, width: 9, height: 8 }, { transform: [0.4, 0.1, 0, -0.1, 0.4, 2] }];
  const tiling = new HuggingFaceProcessor({ image_processor_type: 'LlavaNextImageProcessor' });
  const calls = [
    (source) => new Preprocessor(presets.yolo).run(source),
    (source) => imagenet.run(source, { roi: { x: 5, y: 6, width: 11, height: 12 } }),
    (source) => new Preprocessor({ resize: { shortestEdge: 9 }, pad: { to: 'batch' } }).runBatch([source, source]),
    (source) => new Preprocessor({ resize: { width: 8, height: 8 } }).runRegions(source, regions),
    (source) => new VideoTransform({ cropSize: 16, seed: 1 }).run([source, source]),
    async (source) => (await rasterFromSource(source)).read({ x: 1, y: 2, width: 15, height: 16 }),
    async (source) => (await tiling.run(source)).inputs.pixel_values,
  ];
  for (const name of ['exif-5.jpg', 'palette-4.png', 'large-3.jpg']) {
    const pixels = await pillowsPixels(name);
    for (const call of calls)
      equal((await call(pictureBytes(name))).data, (await call(pixels)).data, `${name}, ${call}`);
  }
});

test('imageFolder reads files with no browser, and names one that it cannot', async () => {
  const files = ['binary-255.ppm', 'RGB.bmp'].map((name) => ({
    path: `cats/${name}`,
    file: new Blob([pictureBytes(name)]),
  }));
  files.push({ path: 'dogs/scan.tif', file: new Blob([await fixtureBytes('photos/scan.tif')]) });
  const folder = imageFolder(files, (file) => imagenet.run(file));
  assert.equal(await digest((await folder.get(0)).image.data), caseNamed('RGB.bmp').imagenet);
  assert.equal(await digest((await folder.get(1)).image.data), caseNamed('binary-255.ppm').imagenet);
  await fails(() => folder.get(2), 'unsupported', /^'dogs\/scan.tif' cannot be read/);
});

test('files that are decoded at once, with more specs than there are plans, do not disturb each other', async () => {
  const names = Array.from({ length: 12 }, (_, index) => ['large-1.jpg', 'large-6.jpg', 'large.png'][index % 3]);
  const specs = names.map((_, index) => ({ ...presets.imagenet, alpha: { over: [index, 0, 0] } }));
  const results = await Promise.all(names.map((name, index) => new Preprocessor(specs[index]).run(pictureBytes(name))));
  for (const [index, { data }] of results.entries()) assert.equal(await digest(data), caseNamed(names[index]).imagenet);
});

test('calls that overlap take the wasm memory of one', async () => {
  const [file, before] = [resizedJpeg('progressive-420.jpg', 4000, 3000), memoryBytes()];
  let most = 0;
  const timer = setInterval(() => (most = Math.max(most, memoryBytes())));
  const calls = Array.from({ length: 8 }, () => new Preprocessor(presets.imagenet).run(file));
  await Promise.all(calls).finally(() => clearInterval(timer));
  // The coefficients of one file are 36 MB.
  assert.ok(most > 0 && most < before + 50e6, `${most} bytes`);
});

test('a JPEG with restart markers is refused wherever it is cut off', async () => {
  const file = pictureBytes('baseline-444-restarts.jpg');
  // The last bytes may hold no more than padding.
  for (let length = 3; length < file.length - 3; length++) {
    await fails(() => decodeImage(file.subarray(0, length)), 'decode', new RegExp(`cut off after ${length} bytes$`));
  }
});

test('a file on which its codec panics is a decode error, and later calls work', async () => {
  const file = Buffer.from(pictureBytes('animated-rgba-0.webp'));
  // The first frame's height.
  file[file.indexOf('ANMF') + 17] = 0;
  await fails(() => decodeImage(file), 'decode', /^file may be damaged, as its decoder stopped with .*image-webp/);
  await checkPicture(caseNamed('animated-rgba-0.webp'));
});

test('the rows after the last one that is needed are not decoded', async () => {
  // The first byte of each row names its filter, and there is no filter 9.
  const file = png(1, 100, Buffer.from([...Array(99).fill([0, 1, 2, 3]).flat(), 9, 0, 0, 0]));
  await fails(() => decodeImage(file), 'decode', /^file is a PNG file that cannot be decoded: .*filter/);
  equal((await new Preprocessor({}).run(file, { roi: { x: 0, y: 0, width: 1, height: 1 } })).data, [1, 2, 3]);
});

test('other tasks run while a large file is decoded', async () => {
  let turns = 0;
  const timer = setInterval(() => turns++);
  await imagenet.run(resizedJpeg('baseline-420.jpg', 16_000, 12_000)).finally(() => clearInterval(timer));
  assert.ok(turns > 2, `${turns} turns`);
});

test('a declared size past the limits is refused before anything is allocated', async () => {
  const before = memoryBytes();
  for (const [file, pattern] of [
    [await fixtureBytes('photos/wide.png'), /^source is 40000x3000, past the limit of 32768 pixels a side/],
    [await fixtureBytes('photos/wide.jpg'), /^source is 40000x8, past the limit/],
    [await fixtureBytes('photos/vast.gif'), /^source is 20000x20000, past the limit of \d+ pixels/],
    [png(2 ** 31 - 1, 2 ** 31 - 1, Buffer.alloc(9)), /^source is 2147483647x2147483647, past the limit/],
    [Buffer.from('P6 30000 30000 255\n'), /^source is 30000x30000, past the limit/],
    [png(16_000, 16_000, Buffer.alloc(9), 1), /^source is 16000x16000, and decoding it whole needs 768000000 bytes/],
    [resizedJpeg('progressive-444.jpg', 16_000, 16_000), /decoding it whole needs \d+ bytes, past the limit/],
  ]) {
    await fails(() => imagenet.run(file), 'too-large', pattern);
  }
  assert.equal(memoryBytes(), before);
});

test('what is no file, or one of another format, is refused with the cause', async () => {
  const avif = await fixtureBytes('photos/lossy.avif');
  await fails(() => imagenet.run(avif), 'unsupported', /^source is not a JPEG, .* other formats need a browser/);
  await fails(() => decodeImage(avif, { mode: 'stored' }), 'unsupported', /'stored' needs a JPEG/);
  await fails(() => imagenet.runBatch([pictureBytes('RGB.bmp'), new Blob([])]), 'decode', /^sources\[1\] is an empty/);
  await fails(() => decodeImage('photo.jpg'), 'invalid-argument', /^file must be a Blob, a Uint8Array or an/);
  await fails(() => decodeImage(avif, { mode: 'gray' }), 'invalid-argument', /^options.mode must be one of/);
});

test('bytes that are detached while they are decoded give an error', async () => {
  const file = new Uint8Array(resizedJpeg('baseline-420.jpg', 16_000, 12_000));
  const pending = imagenet.run(file);
  await new Promise((resolve) => setTimeout(resolve));
  structuredClone(file, { transfer: [file.buffer] });
  await fails(() => pending, 'invalid-argument', /^source was detached/);
});

test('no number of traps in a decoder stops later calls from working', async (t) => {
  const file = pictureBytes('baseline-420.jpg');
  const { set: original } = Uint8Array.prototype;
  // The wasm copies the file in by this method.
  const set = t.mock.method(Uint8Array.prototype, 'set', function (from, offset) {
    if (from.buffer === file.buffer && from.length > 100) throw new WebAssembly.RuntimeError('a trap');
    original.call(this, from, offset);
  });
  for (let round = 0; round < 300; round++) await fails(() => imagenet.run(file), 'decode', /a trap$/);
  set.mock.restore();
  await checkPicture(caseNamed('baseline-420.jpg'));
});
