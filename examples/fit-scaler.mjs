// Per-channel statistics of a folder of photos, fitted in two workers.
import { Scaler, imageFolder, init } from 'tensorprep';

const WORKERS = 2;

/**
 * @param {Iterable<File>} files Those of an `<input webkitdirectory>`.
 * @param {import('tensorprep').Spec} spec It must have one output size.
 * @returns {Promise<Scaler>}
 */
export async function fitScaler(files, spec) {
  await init();
  // The paths travel beside the files, so nothing depends on `webkitRelativePath` surviving `postMessage`.
  const entries = Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, file }));
  const { length } = imageFolder(entries, () => Promise.reject(new Error('only the workers decode')));
  const count = Math.min(WORKERS, length);
  const workers = Array.from(
    { length: count },
    () => new Worker(new URL('./fit-scaler-worker.mjs', import.meta.url), { type: 'module' }),
  );
  try {
    const fits = workers.map((worker, index) => ask(worker, { entries, spec, index, count }));
    return (await Promise.all(fits)).map((json) => Scaler.fromJSON(json)).reduce((all, part) => all.merge(part));
  } finally {
    for (const worker of workers) worker.terminate();
  }
}

/** @param {Worker} worker @param {import('./fit-scaler-worker.mjs').Job} job @returns {Promise<object>} */
function ask(worker, job) {
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.fit));
    worker.onerror = (event) => reject(new Error(event.message ?? 'the worker could not be loaded'));
    worker.postMessage(job);
  });
}
