import { Preprocessor, init } from 'tensorprep/frames';
import { tensorText } from './tensor.js';

document.querySelector('output').textContent = await tensorText({ init, Preprocessor });
