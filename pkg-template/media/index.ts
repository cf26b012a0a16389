export type { LazyClip } from '../sources/lazy-clip.js';
export { readAudio, type ReadAudioOptions, type Samples } from './audio.js';
export type { DecodeOptions, FramePick } from './pick.js';
export { openVideo, type Video } from './video.js';
