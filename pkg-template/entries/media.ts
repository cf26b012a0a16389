export type { LazyClip } from '../sources/lazy-clip.js';
export type { Samples } from '../sources/sound.js';
export { readAudio, type ReadAudioOptions } from '../media/audio.js';
export type { DecodeOptions, FramePick } from '../media/pick.js';
export { openVideo, type Video } from '../media/video.js';
