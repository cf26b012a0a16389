import { Preprocessor, init } from 'tensorprep';
import { tensorText } from './tensor.js';

// In the page, and in a module worker.
const inWorker = new Promise((resolve, reject) => {
  const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
  Object.assign(worker, { onmessage: ({ data }) => resolve(data), onerror: reject });
});
const [here, there] = await Promise.all([tensorText({ init, Preprocessor }), inWorker]);
document.querySelector('output').textContent = here === there ? here : `${here} but ${there}`;
