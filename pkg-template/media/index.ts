export type { LazyClip } from '../sources/lazy-clip.js';
export type { Samples } from '../sources/sound.js';
export { readAudio, type ReadAudioOptions } from './audio.js';
export type { DecodeOptions, FramePick } from './pick.js';
export { openVideo, type Video } from './video.js';
