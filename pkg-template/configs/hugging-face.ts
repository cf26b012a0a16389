import type { Spec } from '../frames/spec.js';
import { readConfig, type HuggingFaceOptions } from './reading.js';
import { readSpec } from './steps.js';
import { fromTimm } from './timm.js';

/**
 * The spec for a `preprocessor_config.json`, or for a `processor_config.json` that holds one. It needs no `init()`.
 * Throws `'unsupported'`, naming the key, for a class or a setting that one spec cannot express.
 *
 * @example
 * ```ts
 * const config = { image_processor_type: 'ViTImageProcessor', size: { height: 384, width: 384 } };
 * const prep = new Preprocessor(fromHuggingFace(config));
 * console.log(prep.runSync({ data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 }).dims); // [1, 3, 384, 384]
 * ```
 */
export function fromHuggingFace(preprocessorConfig: object, options?: HuggingFaceOptions): Spec<'float32'> {
  const reading = readConfig(preprocessorConfig, options);
  // For such a file, transformers runs timm's own transform. It overlooks `model_args`, which the model needs.
  if (!reading) return fromTimm(preprocessorConfig);
  if (reading.family && !reading.row.hasSpec) {
    const reason = "one Spec cannot express that: use HuggingFaceProcessor, of 'tensorprep/transformers'";
    const key = reading.row.familyIf?.find((each) => reading.settings.flag(each));
    throw key ? reading.settings.refuse(key, reason) : reading.refuseClass(reason);
  }
  const spec = readSpec(reading);
  reading.checkWasRead();
  return spec;
}
