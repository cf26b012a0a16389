import { DataLoader, Preprocessor, imageFolder, init } from 'tensorprep';
import { equal, fails, ok, same } from '../../support/check.mjs';
import { photo } from '../../support/elements.mjs';
import { PHOTO, photoFolder } from '../../support/photo-folder.mjs';

await init();

const preprocessor = new Preprocessor({ layout: 'nhwc', dtype: 'uint8' });
const decode = (file) => preprocessor.run(file);

export const tests = {
  async 'a folder of photos comes out as labelled batches'() {
    const { files, pixels } = await photoFolder();
    const folder = imageFolder(files, decode);
    same(folder.classes, ['chats', 'éléphants roses']);
    const [labels, levels] = [[], []];
    for await (const { image, label } of new DataLoader(folder, { batchSize: 2 })) {
      same(image.dims, [label.length, PHOTO.height, PHOTO.width, 3]);
      labels.push(label);
      levels.push(...image.data);
    }
    same(labels, [[0, 0], [0, 1], [1]]);
    equal(levels, pixels);
  },

  async 'a file that the browser cannot decode is named, and can be left out'() {
    const { files } = await photoFolder();
    const path = imageFolder(files, decode).paths[0].replace(/[^/]*$/, 'scan.tif');
    // Only its start, since WebKit may have a decoder for TIFF.
    const all = [...files, { path, file: (await photo('scan.tif')).slice(0, 6) }];
    const folder = imageFolder(all, decode);
    const error = await fails(() => folder.get(folder.paths.indexOf(path)), 'decode', /no TIFF.*options\.filter/);
    ok(error.message.startsWith(`'${path}'`), error.message);
    same(imageFolder(all, decode, { filter: (each) => each !== path }).paths, imageFolder(files, decode).paths);
  },

  async 'a damaged photo reaches the loop as a decode error'() {
    const loader = new DataLoader(imageFolder([{ path: 'cats/1.jpg', file: new Blob(['not a photo']) }], decode));
    await fails(() => loader[Symbol.asyncIterator]().next(), 'decode', /could not decode it/);
  },
};
