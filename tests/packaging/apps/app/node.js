import * as tensorprep from 'tensorprep';
import { tensorText } from './tensor.js';

console.log(await tensorText(tensorprep));
