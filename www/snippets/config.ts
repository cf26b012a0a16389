import { literal } from '../page/format.js';
import type { Reading } from '../worker/config.js';
import { moduleOf } from './module.js';

const inputs = { photo: 'a photo, as a File or a canvas' };
const setUp = ({ config }: Reading) => ['await init();', `const config = ${literal(config)};`];
const argumentsOf = ({ options }: Reading) => (options ? `config, ${literal(options)}` : 'config');

export function specCode(reading: Reading): string {
  return moduleOf({
    imports: { tensorprep: ['init', reading.reader, 'Preprocessor'] },
    setUp: [
      ...setUp(reading),
      `export const spec = ${reading.reader}(${argumentsOf(reading)});`,
      'const prep = new Preprocessor(spec);',
    ],
    inputs,
    body: ['const { type, data, dims } = await prep.run(photo);', 'return { type, data, dims };'],
  });
}

export function processorCode(reading: Reading): string {
  return moduleOf({
    imports: { tensorprep: ['init'], 'tensorprep/transformers': ['HuggingFaceProcessor'] },
    setUp: [...setUp(reading), `const processor = new HuggingFaceProcessor(${argumentsOf(reading)});`],
    inputs,
    body: [
      "// Each tensor of Python's result, by its key.",
      'const { inputs } = await processor.run(photo);',
      'return inputs;',
    ],
  });
}
