import type { VideoTransformOptions } from 'tensorprep';
import type { FramePick } from 'tensorprep/media';
import { literal } from '../page/format.js';
import { moduleOf } from './module.js';

const imports = { tensorprep: ['init', 'VideoTransform'] };
const setUp = (options: VideoTransformOptions) => [
  'await init();',
  "// Each run draws anew. The page shows the seed's first draw.",
  `const transform = new VideoTransform(${literal(options)});`,
];
const RETURN = 'return { data, dims, params };';

export function recordedCode(options: VideoTransformOptions, count: number): string {
  return moduleOf({
    imports,
    setUp: setUp(options),
    inputs: { frames: `a list of ${count} pictures of one size, such as ImageData or VideoFrames` },
    body: ['const { data, dims, params } = await transform.run(frames);', RETURN],
  });
}

export function videoFileCode(options: VideoTransformOptions, pick: FramePick): string {
  return moduleOf({
    imports: { ...imports, 'tensorprep/media': ['openVideo'] },
    setUp: setUp(options),
    inputs: { file: 'a video, as a File or a URL; reading it needs the package mediabunny' },
    body: [
      'const video = await openVideo(file);',
      `const { data, dims, params } = await transform.run(video.clip(${literal(pick)}));`,
      RETURN,
    ],
  });
}
