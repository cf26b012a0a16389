export { fromHuggingFace, type HuggingFaceOptions } from './hugging-face.js';
export { presets } from './presets.js';
export { fromTimm } from './timm.js';
