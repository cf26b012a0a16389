export { fromHuggingFace } from './hugging-face.js';
export { fromOpenClip } from './open-clip.js';
export { presets } from './presets.js';
export { fromExport, verify } from './python-export.js';
export type { HuggingFaceOptions } from './resolve.js';
export { fromTimm } from './timm.js';
