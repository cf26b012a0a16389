import type { Spec } from '../frames/spec.js';
import { resolveConfig, type HuggingFaceOptions } from './resolve.js';
import { readSpec } from './steps.js';
import { fromTimm } from './timm.js';

/**
 * The spec for a `preprocessor_config.json`, or for a `processor_config.json` that holds one. It needs no `init()`.
 * Throws `'unsupported'`, naming the key, for a class or a setting that one spec cannot express.
 *
 * As in Python, a missing key takes the class's default, but `null` does not: `"do_normalize": null` turns that step
 * off. A key that the class does not read is ignored. For a class's defaults, pass `{}` and name the `processor`.
 *
 * A config without `do_convert_rgb` is for grey pictures if it has `num_channels: 1`, or if the backend is `'pil'` and
 * its mean and deviation are lists of one number.
 *
 * @example
 * ```ts
 * const config = { image_processor_type: 'ViTImageProcessor', size: { height: 384, width: 384 } };
 * const prep = new Preprocessor(fromHuggingFace(config));
 * console.log(prep.runSync({ data: new Uint8Array(64 * 48 * 4), width: 64, height: 48 }).dims); // [1, 3, 384, 384]
 * ```
 */
export function fromHuggingFace(preprocessorConfig: object, options?: HuggingFaceOptions): Spec<'float32'> {
  const resolved = resolveConfig(preprocessorConfig, options);
  // For a timm config, transformers runs timm's own transform. It ignores `model_args`, which the model needs.
  if (!resolved) return fromTimm(preprocessorConfig);
  if (resolved.family && !resolved.traits.hasSpec) {
    const reason = "one Spec cannot express that: use HuggingFaceProcessor, of 'tensorprep/transformers'";
    const key = resolved.traits.familyIf?.find((each) => resolved.settings.flag(each));
    throw key ? resolved.settings.refuse(key, reason) : resolved.refuseClass(reason);
  }
  const spec = readSpec(resolved);
  resolved.checkAnyKeyRead();
  return spec;
}
