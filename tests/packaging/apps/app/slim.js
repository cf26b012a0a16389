import { Preprocessor, init } from 'tensorprep/slim';
import { tensorText } from './tensor.js';

const wasm = new URL('./node_modules/tensorprep/pkg/core.wasm', import.meta.url);
document.querySelector('output').textContent = await tensorText({ init, Preprocessor }, wasm);
