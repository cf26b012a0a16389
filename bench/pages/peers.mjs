// The other ways to make the same tensor. Each is set up once, reuses its buffers, and resizes only what the crop keeps
// where it can. A job has the source's size, the `spec`, and the `mapping` that says where the picture goes.

const NODE_MODULES = '/tests/peers/node_modules';
const TRANSFORMERS = `${NODE_MODULES}/@huggingface/transformers/dist/transformers.min.js`;

const FAST_IMAGE_RESIZE = '/test-output/bench/fast-image-resize/peer';

/** Each channel's value for each level. */
function tables({ normalize: { mean = [0, 0, 0], std = [1, 1, 1] } }) {
  return new Float32Array(768).map((_, i) => ((i % 256) / 255 - mean[i >> 8]) / std[i >> 8]);
}

/** The source rectangle that shows in the tensor. */
function shown({ scaleX, scaleY, offsetX, offsetY, content }) {
  return [
    (content.x - offsetX) / scaleX,
    (content.y - offsetY) / scaleY,
    content.width / scaleX,
    content.height / scaleY,
  ];
}

/** Gives a function from the content's RGBA to the tensor. Padding is written once, here. */
function normalizer({ spec, mapping: { size, content } }) {
  const [table, area] = [tables(spec), size.width * size.height];
  const out = new Float32Array(3 * area).fill(table[spec.pad?.value ?? 0]);
  return (rgba) => {
    for (let y = 0, from = 0; y < content.height; y++) {
      for (let to = (content.y + y) * size.width + content.x, end = to + content.width; to < end; to++, from += 4) {
        out[to] = table[rgba[from]];
        out[to + area] = table[256 + rgba[from + 1]];
        out[to + 2 * area] = table[512 + rgba[from + 2]];
      }
    }
    return out;
  };
}

export function canvas(job, quality) {
  const { source, mapping } = job;
  const { width, height } = mapping.content;
  const context = (w, h) => new OffscreenCanvas(w, h).getContext('2d', { willReadFrequently: true });
  const [small, normalize] = [context(width, height), normalizer(job)];
  const large = source instanceof ImageData && context(source.width, source.height);
  small.imageSmoothingQuality = quality;
  return () => {
    if (large) large.putImageData(source, 0, 0);
    small.drawImage(large ? large.canvas : source, ...shown(mapping), 0, 0, width, height);
    return normalize(small.getImageData(0, 0, width, height).data);
  };
}

/** The browser's own decoder, and a canvas. As in Pillow, a colour profile is ignored. */
export function canvasFromFile(job, quality = 'high') {
  const { width, height } = job.mapping.content;
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
  const normalize = normalizer(job);
  context.imageSmoothingQuality = quality;
  return async () => {
    const bitmap = await createImageBitmap(job.source, { colorSpaceConversion: 'none' });
    context.drawImage(bitmap, ...shown(job.mapping), 0, 0, width, height);
    const { data } = context.getImageData(0, 0, width, height);
    bitmap.close();
    return normalize(data);
  };
}

let opencvLoaded;

export function loadOpencv() {
  opencvLoaded ??= new Promise((resolve) => {
    const src = `${NODE_MODULES}/@techstark/opencv-js/dist/opencv.js`;
    document.body.append(
      Object.assign(document.createElement('script'), { src, onload: () => resolve(globalThis.cv) }),
    );
  });
  return opencvLoaded;
}

export function loadTransformers() {
  return import(location.origin + TRANSFORMERS);
}

export async function opencv(job) {
  const [cv, { source, mapping }, normalize] = [await loadOpencv(), job, normalizer(job)];
  const [large, small] = [new cv.Mat(source.height, source.width, cv.CV_8UC4), new cv.Mat()];
  const region = large.roi(new cv.Rect(...shown(mapping).map(Math.round)));
  const size = new cv.Size(mapping.content.width, mapping.content.height);
  return () => {
    large.data.set(source.data);
    cv.resize(region, small, size, 0, 0, cv.INTER_LINEAR);
    return normalize(small.data);
  };
}

export async function transformers({ source, spec }) {
  const { CLIPImageProcessor, RawImage } = await loadTransformers();
  const processor = new CLIPImageProcessor({
    do_resize: true,
    size: { shortest_edge: spec.resize.shortestEdge },
    resample: spec.resize.filter === 'bicubic' ? 3 : 2,
    do_center_crop: true,
    crop_size: spec.crop,
    do_rescale: true,
    rescale_factor: 1 / 255,
    do_normalize: true,
    image_mean: spec.normalize.mean,
    image_std: spec.normalize.std,
    do_convert_rgb: true,
  });
  return async () => (await processor(new RawImage(source.data, source.width, source.height, 4))).pixel_values.data;
}

export async function fastImageResize({ source, spec, mapping }) {
  const glue = await import(`${location.origin}${FAST_IMAGE_RESIZE}.js`);
  const { memory } = await glue.default({ module_or_path: `${FAST_IMAGE_RESIZE}_bg.wasm` });
  const [side, bicubic] = [mapping.size.width, spec.resize.filter === 'bicubic'];
  const peer = new glue.Peer(source.width, source.height, side, shown(mapping), bicubic, tables(spec));
  const out = new Float32Array(3 * side * side);
  return () => {
    new Uint8ClampedArray(memory.buffer).set(source.data, peer.source());
    const at = peer.run();
    out.set(new Float32Array(memory.buffer, at, out.length));
    return out;
  };
}
