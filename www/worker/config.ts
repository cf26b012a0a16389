import { Preprocessor, fromExport, fromHuggingFace, fromOpenClip, fromTimm, toImageData } from 'tensorprep';
import type { HuggingFaceOptions, Spec } from 'tensorprep';
import type { HuggingFaceProcessor } from 'tensorprep/transformers';
import { explaining, loaded } from '../problem.js';
import { configProblem } from './config-problems.js';
import { withPhoto } from './pictures.js';
import { viewOf, type View } from './processor-view.js';

const READERS = { fromExport, fromHuggingFace, fromTimm, fromOpenClip };

/** A config, and the call that reads it. */
export interface ConfigCall {
  config: object;
  reader: keyof typeof READERS;
  options?: HuggingFaceOptions;
}

export interface Resolved {
  /** None for a class that gives tiles, patches or other tensors that one spec cannot. */
  spec?: Spec;
  /** Whether the two backends give the same spec. */
  ignoresBackend?: boolean;
}

export function resolveConfig(configCall: ConfigCall): Promise<Resolved> {
  const { config, reader, options } = configCall;
  return explaining(configProblem, async () => {
    try {
      const spec = READERS[reader](config, options);
      return { spec, ignoresBackend: isSameForBothBackends(spec, configCall) };
    } catch (error) {
      if (!String(error).includes('HuggingFaceProcessor')) throw error;
      await processorFor(configCall);
      return {};
    }
  });
}

export async function applyConfig(input: Resolved & { configCall: ConfigCall; photo?: File }): Promise<View> {
  const { configCall, spec } = input;
  // The photo is read alone first, so that a later failure is known to be the config's.
  const { photo, size } = await withPhoto(input.photo, 'photo', async (photo) => {
    const { mapping } = await new Preprocessor({ crop: { width: 1, height: 1 } }).run(photo);
    return { photo, size: mapping.source };
  });
  return explaining(configProblem, async () => {
    if (!spec) return viewOf(await processorFor(configCall), photo, size);
    const tensor = await new Preprocessor(spec).run(photo);
    const outputs = [{ name: 'tensor', type: tensor.type, dims: tensor.dims }];
    return { outputs, tiles: [[toImageData(tensor, spec)]] };
  });
}

async function processorFor({ config, options }: ConfigCall): Promise<HuggingFaceProcessor> {
  const { HuggingFaceProcessor } = await loaded(import('tensorprep/transformers'));
  return new HuggingFaceProcessor(config, options);
}

function isSameForBothBackends(spec: Spec, { config, reader, options }: ConfigCall): boolean {
  const backend = options?.backend === 'pil' ? 'torchvision' : 'pil';
  try {
    return JSON.stringify(READERS[reader](config, { ...options, backend })) === JSON.stringify(spec);
  } catch {
    // The other backend refuses the config, so they differ.
    return false;
  }
}
