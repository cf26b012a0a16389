// The text of a config: reading it from a file, and telling which library it is from.
import { Problem, withUserError, messageOf } from '../problem.js';
import type { ConfigCall } from '../worker/config.js';

export const EXAMPLES = {
  clip: { image_processor_type: 'CLIPImageProcessor', size: { shortest_edge: 224 }, crop_size: 224, resample: 3 },
  timm: { pretrained_cfg: { input_size: [3, 288, 288], crop_pct: 0.95, interpolation: 'bicubic' } },
  tiles: { image_processor_type: 'SmolVLMImageProcessor', size: { longest_edge: 1092 } },
  patches: { image_processor_type: 'Qwen2VLImageProcessor', max_pixels: 100_352, patch_size: 14, merge_size: 2 },
};

const FILE_SIZE_LIMIT = 1_000_000;
const CLASS_KEYS = ['image_processor_type', 'feature_extractor_type', 'video_processor_type'];

export async function textOf(file: File): Promise<string> {
  if (file.size > FILE_SIZE_LIMIT)
    throw new Problem(`“${file.name}” is over 1 MB, so it is not a processor's config.`, 'file');
  const explain = (cause: string) => `“${file.name}” could not be read: ${cause}`;
  const bytes = new Uint8Array(await withUserError('file', explain, () => file.arrayBuffer()));
  // PowerShell saves text as UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

/** The config and its reader, or what is wrong with the text. */
export function inspect(text: string): (ConfigCall & { namesClass: boolean }) | Problem {
  let config;
  try {
    config = JSON.parse(text);
  } catch (error) {
    return new Problem(text.trim() ? `The config is not JSON: ${messageOf(error)}` : 'The config is empty.', 'config');
  }
  if (typeof config !== 'object' || !config || Array.isArray(config)) {
    return new Problem('The config must be a JSON object, in { }.', 'config');
  }
  const has = (keys: string[], within = config) => keys.some((key) => (within[key] ?? null) !== null);
  const namesClass = has(CLASS_KEYS, config.image_processor ?? config.video_processor ?? config);
  const isTimm = !namesClass && has(['pretrained_cfg', 'input_size']);
  const isOpenClip = !namesClass && has(['preprocess_cfg', 'model_cfg', 'resize_mode']);
  return { config, namesClass, reader: isTimm ? 'fromTimm' : isOpenClip ? 'fromOpenClip' : 'fromHuggingFace' };
}
