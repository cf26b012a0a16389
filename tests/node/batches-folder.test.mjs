import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DataLoader, imageFolder, init } from 'tensorprep';
import { fails, fixture } from '../support/check.mjs';

await init();

const invalid = (action, pattern) => fails(action, 'invalid-argument', pattern);
const entries = (paths) => paths.map((path) => ({ path, file: new Blob([path]) }));

/** A tensor of the file's bytes, which here spell its path. */
const spell = async (file) => ({ data: new Uint8Array(await file.arrayBuffer()), dims: [1, 1, 1, file.size] });
const classesOf = (...paths) => imageFolder(entries(paths), spell).classes;

test("classes, order and labels equal torchvision's ImageFolder", async () => {
  const { paths, classes, samples } = (await fixture('tiles')).find(({ kind }) => kind === 'folder');
  const litter = ['photos/dogs/._b.JPG', 'photos/.DS_Store', '__MACOSX/photos/dogs/._9.png', 'photos/empty/Thumbs.db'];
  const given = [...paths, ...litter];
  const files = given.map((path) =>
    Object.assign(new File([path], path.split('/').at(-1)), { webkitRelativePath: path }),
  );
  for (const input of [entries(given), files.toReversed().values()]) {
    const folder = imageFolder(input, spell);
    const found = [];
    for await (const { image, label } of new DataLoader(folder)) {
      assert.deepEqual(image.dims, [1, 1, 1, image.data.length]);
      found.push([new TextDecoder().decode(image.data), label[0]]);
    }
    assert.deepEqual([folder.classes, found], [classes, samples]);
    assert.deepEqual(
      folder.paths,
      samples.map(([path]) => path),
    );
  }
});

test('the class is the first folder below the common root', () => {
  assert.deepEqual(classesOf('b/1.png', 'a/x/1.png'), ['a', 'b']);
  assert.deepEqual(classesOf('/data/train/b/1.png', '/data/train/a/1.png'), ['a', 'b']);
  assert.deepEqual(classesOf('./a/1.png', 'b\\1.png'), ['a', 'b']);
  assert.deepEqual(classesOf('photos/cats/1.png', 'photos/cats/2.png'), ['cats']);
});

test('only a leading axis of 1 on a rank-4 result is dropped', async () => {
  for (const dims of [
    [1, 1, 2],
    [2, 1, 1, 1],
  ]) {
    const tensor = { type: 'float32', data: Float32Array.of(1, 2), dims };
    assert.deepEqual(await imageFolder(entries(['a/1.png']), () => tensor).get(0), { image: tensor, label: 0 });
  }
});

test('bad folders are refused, and errors from the transform pass through', async () => {
  const files = entries(['a/1.png']);
  for (const paths of [[], ['1.png'], ['a/notes.txt']])
    await invalid(() => classesOf(...paths), /^files must hold an image/);
  await invalid(() => imageFolder('a/1.png', spell), /^files must be an iterable/);
  await invalid(() => imageFolder([new Blob([])], spell), /^files\[0\]\.path must be a string/);
  await invalid(() => imageFolder([{ path: 'a/1.png' }], spell), /^files\[0\]\.file must be a Blob/);
  await invalid(() => imageFolder(files), /^transform must be a function/);
  await invalid(() => imageFolder(files, () => 1).get(0), /^transform\(\) must be a tensor/);
  await invalid(() => imageFolder(files, spell).get(1), /^index must be/);
  const boom = new Error('boom');
  await assert.rejects(imageFolder(files, () => Promise.reject(boom)).get(0), (error) => error === boom);
});

test('a filter leaves out files, and moves no label', async () => {
  const files = ['ants/1.tif', 'bees/1.jpg', 'bees/2.ppm'].map((path) => ({ path, file: new Blob([]) }));
  const folder = imageFolder(files, () => ({ data: Uint8Array.of(0), dims: [1] }), {
    filter: (path) => path.endsWith('.jpg'),
  });
  assert.deepEqual([folder.classes, folder.paths, (await folder.get(0)).label], [['ants', 'bees'], ['bees/1.jpg'], 1]);
});
