import { Preprocessor, fromHuggingFace, fromOpenClip, fromTimm, toImageData } from 'tensorprep';
import type { HuggingFaceOptions, Spec } from 'tensorprep';
import type { HuggingFaceProcessor } from 'tensorprep/transformers';
import { Problem, messageOf } from '../problem.js';
import { withPhoto } from './pictures.js';
import { viewOf, type View } from './processor-view.js';
import { loaded } from './task.js';

const READERS = { fromHuggingFace, fromTimm, fromOpenClip };

/** A config, and the call that reads it. */
export interface ConfigCall {
  config: object;
  reader: keyof typeof READERS;
  options?: HuggingFaceOptions;
}

export interface Resolved {
  /** None for a class that gives tiles, patches or other tensors that one spec cannot. */
  spec?: Spec<'float32'>;
  /** Whether the two backends give the same spec. */
  ignoresBackend?: boolean;
}

export async function resolveConfig(configCall: ConfigCall): Promise<Resolved> {
  const { config, reader, options } = configCall;
  try {
    const spec = READERS[reader](config, options);
    return { spec, ignoresBackend: isSameForBothBackends(spec, configCall) };
  } catch (error) {
    if (!messageOf(error).includes('HuggingFaceProcessor')) throw toProblem(error);
    await processorFor(configCall);
    return {};
  }
}

export async function applyConfig({ configCall, spec, photo }: Resolved & { configCall: ConfigCall; photo?: File }) {
  const viewing = withPhoto<View>(photo, 'a picture', async (source) => {
    if (!spec) return viewOf(await (await processorFor(configCall)).run(source), source);
    const tensor = await new Preprocessor(spec).run(source);
    return { outputs: [{ name: 'tensor', type: tensor.type, dims: tensor.dims }], tiles: [toImageData(tensor, spec)] };
  });
  return viewing.catch((error) => Promise.reject(toProblem(error)));
}

async function processorFor({ config, options }: ConfigCall): Promise<HuggingFaceProcessor> {
  const { HuggingFaceProcessor } = await loaded(import('tensorprep/transformers'));
  try {
    return new HuggingFaceProcessor(config, options);
  } catch (error) {
    throw toProblem(error);
  }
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

/** The library's messages name its arguments and suggest other calls, so they are reworded for the page's controls. */
function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const message = messageOf(error).replace(/[;:] (if it equals|pass `processor`|call runVideo).*/, '');
  if (/^options\.(boxes|trimaps)|^images must be a pair/.test(message)) {
    return new Problem(
      'This class needs boxes, a trimap or a second picture, and the page gives it one photo.',
      'config',
    );
  }
  if (message.startsWith('options.processor')) {
    return new Problem(`${message.replace('options.processor', 'The class')}.`, 'processor');
  }
  const subject = message.startsWith('config.') ? 'In the config, ' : 'This config cannot be applied: ';
  return new Problem(`${subject}${message.replace(/^config\./, '')}.`, 'config');
}
