// The text of a config: reading it from a file, and telling what it is.
import { Problem, explaining, fileProblem } from '../problem.js';
import type { ConfigCall } from '../worker/config.js';

export const EXAMPLES = {
  clip: { image_processor_type: 'CLIPImageProcessor', size: { shortest_edge: 224 }, crop_size: 224, resample: 3 },
  timm: { pretrained_cfg: { input_size: [3, 288, 288], crop_pct: 0.95, interpolation: 'bicubic' } },
  tiles: { image_processor_type: 'SmolVLMImageProcessor', size: { longest_edge: 1092 } },
  patches: { image_processor_type: 'Qwen2VLImageProcessor', max_pixels: 100_352, patch_size: 14, merge_size: 2 },
};

const FILE_SIZE_LIMIT = 1_000_000;
const CLASS_KEYS = /^(image_processor|feature_extractor|video_processor)_type$/;
const PROCESSOR_KEYS = /^(size|crop_size|resample|image_mean|image_std|do_(resize|center_crop|rescale|normalize|pad))$/;

/** The files of tensorprep that are not for pictures, by their `class`. */
const OTHER_EXPORTS = new Map([
  ['AudioPreprocessor', 'a pipeline for sound'],
  ['Scaler', 'a scaler'],
  ['BatchNorm2d', 'a batch norm'],
]);

/** The files that lie beside a model's preprocessor_config.json, by their keys. */
const OTHER_FILES: [keys: RegExp, name: string][] = [
  [/^(sampling_rate|feature_size)$/, 'the config of a processor of sound'],
  [/^(tokenizer_class|added_tokens|added_tokens_decoder)$/, "a tokenizer's file"],
  [/^(architectures|model_type)$/, "a model's own config.json"],
];

const ADVICE =
  'Open a preprocessor_config.json for pictures, a config of timm or open_clip, or a file of tensorprep.export.';

export async function textOf(file: File): Promise<string> {
  if (file.size > FILE_SIZE_LIMIT) throw fileProblem(file, "is over 1 MB, so it is not a processor's config");
  const explain = () => fileProblem(file, 'could not be read. It may have been moved or changed');
  const bytes = new Uint8Array(await explaining(explain, () => file.arrayBuffer()));
  // PowerShell saves text as UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

type Inspected = ConfigCall & { needsClass?: boolean };

/** The config and its reader, or what is wrong with the text. */
export function inspect(text: string): Inspected | Problem {
  const found = text.trim() ? parse(text) : 'The config is empty.';
  return typeof found === 'string' ? new Problem(found, 'config') : found;
}

function parse(text: string): Inspected | string {
  let config;
  try {
    config = JSON.parse(text);
  } catch (error) {
    const [place] = /line \d+ column \d+/.exec(String(error)) ?? [];
    return `The config is not JSON, or is cut off.${place ? ` See ${place.replace(' column', ', column')}.` : ''}`;
  }
  const isObject = typeof config === 'object' && config && !Array.isArray(config);
  return isObject ? identify(config) : 'The config must be a JSON object, in { }.';
}

function identify(config: Record<string, unknown>): Inspected | string {
  if (config.class === 'Preprocessor') {
    // Its probes are only for `verify`.
    return { reader: 'fromExport', config: { version: config.version, class: config.class, spec: config.spec } };
  }
  const exported = OTHER_EXPORTS.get(config.class as string);
  if (exported) return `This is ${exported} that tensorprep saved. This part opens pipelines for pictures.`;

  const processor = config.image_processor ?? config.video_processor ?? config;
  if (has(processor, CLASS_KEYS)) return { reader: 'fromHuggingFace', config };
  if (has(config, /^(pretrained_cfg|input_size)$/)) return { reader: 'fromTimm', config };
  if (has(config, /^(preprocess_cfg|model_cfg|resize_mode)$/)) return { reader: 'fromOpenClip', config };
  // An empty config stands for the defaults of a class.
  if (has(processor, PROCESSOR_KEYS) || !has(config, /./)) {
    return { reader: 'fromHuggingFace', config, needsClass: true };
  }
  const [, name = 'not a config that this page knows'] = OTHER_FILES.find(([keys]) => has(config, keys)) ?? [];
  return `This is ${name}. ${ADVICE}`;
}

function has(config: object, keys: RegExp): boolean {
  return Object.entries(config).some(([key, value]) => keys.test(key) && value !== null);
}
