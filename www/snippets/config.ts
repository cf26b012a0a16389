import { literal } from '../page/format.js';
import type { ConfigCall } from '../worker/config.js';
import { moduleOf } from './module.js';

const inputs = { photo: 'a photo, as a File or a canvas' };
const setUp = ({ config }: ConfigCall) => ['await init();', `const config = ${literal(config)};`];
const argumentsOf = ({ options }: ConfigCall) => (options ? `config, ${literal(options)}` : 'config');

export function specCode(configCall: ConfigCall): string {
  return moduleOf({
    imports: { tensorprep: ['init', configCall.reader, 'Preprocessor'] },
    setUp: [
      ...setUp(configCall),
      `export const spec = ${configCall.reader}(${argumentsOf(configCall)});`,
      'const prep = new Preprocessor(spec);',
    ],
    inputs,
    body: ['const { type, data, dims } = await prep.run(photo);', 'return { type, data, dims };'],
  });
}

export function processorCode(configCall: ConfigCall): string {
  return moduleOf({
    imports: { tensorprep: ['init'], 'tensorprep/transformers': ['HuggingFaceProcessor'] },
    setUp: [...setUp(configCall), `const processor = new HuggingFaceProcessor(${argumentsOf(configCall)});`],
    inputs,
    body: [
      "// Each tensor of Python's result, by its key.",
      'const { inputs } = await processor.run(photo);',
      'return inputs;',
    ],
  });
}
