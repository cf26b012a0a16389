import { Preprocessor, init } from 'tensorprep';
import { tensorText } from './tensor.js';

void tensorText({ init, Preprocessor }).then((text) => postMessage(text));
