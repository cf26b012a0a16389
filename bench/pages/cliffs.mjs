import { Preprocessor, init, presets, verify } from 'tensorprep';
import { noisePixels } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';

const { imagenet, yolo } = presets;
const resized = (convention) => ({ ...imagenet, resize: { shortestEdge: 256, ...convention } });

function job(spec, width, height, channels = 4) {
  const [prep, pixels] = [new Preprocessor(spec), noisePixels(1, width, height, channels)];
  const out = prep.runSync(pixels).data;
  return () => prep.runSync(pixels, { out });
}

/** Each variant races the plain case alone, so that both keep their plans and have the same cache. */
async function variants(title, plain, others) {
  const rows = [];
  for (const [name, variant] of Object.entries(others)) {
    rows.push(...(await race(`${title}: ${name}`, { variant, plain }, { warmUpMs: 200 })));
  }
  return rows;
}

/** The other resizes of floats, each beside torch's with the same filter and antialiasing, if torch has that. */
async function floatConventions() {
  const at1080p = (convention) => job(resized(convention), 1920, 1080);
  const rows = [];
  for (const [filter, antialias, likes] of [
    ['bilinear', false, ['tensorflow', 'tensorflow-1', 'opencv-f32']],
    ['bicubic', false, ['tensorflow', 'tensorflow-1', 'opencv-f32']],
    ['area', false, ['tensorflow', 'tensorflow-1', 'opencv-f32']],
    ['nearest', false, ['tensorflow', 'tensorflow-1', 'opencv-f32']],
    ['bilinear', true, ['tensorflow']],
    ['bicubic', true, ['tensorflow']],
    ['lanczos', true, ['tensorflow', 'opencv-f32']],
  ]) {
    const others = likes.map((like) => [like, at1080p({ like, filter, ...(like === 'tensorflow' && { antialias }) })]);
    const title = `1080p torch-f32, ${filter}${antialias ? ' with antialias' : ''}`;
    rows.push(
      ...(await variants(title, at1080p({ like: 'torch-f32', filter, antialias }), Object.fromEntries(others))),
    );
  }
  return rows;
}

export async function run() {
  await init();
  const floats = { ...yolo, resize: { ...yolo.resize, like: 'torch-f32', antialias: false } };
  const exported = await (await fetch('/tests/fixtures/saved/export-v1.json')).json();
  const tenth = job(imagenet, 1280, 720);
  return [
    ...(await variants('1080p imagenet', job(imagenet, 1920, 1080), {
      portrait: job(imagenet, 1080, 1920),
      'RGB input': job(imagenet, 1920, 1080, 3),
      NHWC: job({ ...imagenet, layout: 'nhwc' }, 1920, 1080),
      float16: job({ ...imagenet, dtype: 'float16' }, 1920, 1080),
      'torch-f32': job(resized({ like: 'torch-f32' }), 1920, 1080),
      'OpenCV area': job(resized({ like: 'opencv', filter: 'area' }), 1920, 1080),
      'torch-f32, rounded': job(resized({ like: 'torch-f32', round: true }), 1920, 1080),
      "OpenCV's grey first": job({ ...imagenet, gray: { like: 'opencv' } }, 1920, 1080),
      'grey after the resize': job({ ...imagenet, gray: { afterResize: true } }, 1920, 1080),
      'verify of its export': () => verify(exported),
      'the same, if no neighbour passes': () =>
        verify({ ...exported, spec: { ...imagenet, normalize: {} } }).catch(String),
    })),
    ...(await floatConventions()),
    ...(await variants('720p yolo', job(yolo, 1280, 720), {
      portrait: job(yolo, 720, 1280),
      NHWC: job({ ...yolo, layout: 'nhwc' }, 1280, 720),
      float16: job({ ...yolo, dtype: 'float16' }, 1280, 720),
      'upscaled from 320x180': job(yolo, 320, 180),
      'the same by Pillow': job({ ...yolo, resize: { fit: yolo.resize.fit } }, 320, 180),
    })),
    ...(await variants('720p torch-f32', job(floats, 1280, 720), {
      float16: job({ ...floats, dtype: 'float16' }, 1280, 720),
    })),
    ...(await race('imagenet, equal pixel counts', {
      'once 4048x2277': job(imagenet, 4048, 2277),
      'ten times 1280x720': () => Array.from({ length: 10 }, tenth),
    })),
  ];
}
