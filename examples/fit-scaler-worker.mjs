// One worker of `fit-scaler.mjs`: it fits a `Scaler` to every `count`th photo.
import { DataLoader, Preprocessor, Scaler, imageFolder, init } from 'tensorprep';

/** @typedef {{ entries: { path: string, file: Blob }[], spec: import('tensorprep').Spec, index: number, count: number }} Job */

/** @param {Job} job */
async function fit({ entries, spec, index, count }) {
  await init();
  const preprocessor = new Preprocessor(spec);
  const photos = imageFolder(entries, (file) => preprocessor.run(file));
  // A loader's `shard` repeats samples to even the shards out, and a repeated photo would count twice.
  const share = {
    length: Math.ceil((photos.length - index) / count),
    get: (/** @type {number} */ i) => photos.get(index + i * count),
  };
  const scaler = await new Scaler({ axes: [0, 2, 3] }).fit(new DataLoader(share, { batchSize: 8 }));
  return scaler.toJSON();
}

self.onmessage = ({ data }) =>
  fit(data).then(
    (json) => self.postMessage({ fit: json }),
    (error) => self.postMessage({ error: error.message }),
  );
