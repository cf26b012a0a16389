// Runs the cases of resize.json, pipelines.json and tensorflow.json through the public API. For Node and browsers.
import { Preprocessor, presets } from 'tensorprep';
import { close, digest, same, unpack } from './check.mjs';
import { noise } from './seeded.mjs';

export function sourceOf({ seed, source }) {
  return { ...source, data: noise(seed, source.byteLength) };
}

export async function checkCase(item) {
  const what = JSON.stringify({ ...item, values: undefined });
  const spec = item.preset ? presets[item.preset] : item.spec;
  const { data, dims } = new Preprocessor(spec).runSync(sourceOf(item), { roi: item.roi });
  same(dims, item.dims, `the dims of ${what}`);
  if (item.digest) same(await digest(data), item.digest, `the digest of ${what}`);
  else close(data, unpack(item.values), item.tolerance, what);
}

/** A case of tensorflow-padding.json: where `tf.image.resize_with_pad` puts a picture. */
export function checkPaddingCase({ source: [width, height], box, content }) {
  const size = { width: box[0], height: box[1] };
  const prep = new Preprocessor({ resize: { fit: size, like: 'tensorflow' }, pad: size, rounding: 'tensorflow' });
  const place = prep.runSync({ data: new Uint8Array(width * height), width, height, channels: 1 }).mapping.content;
  same([place.x, place.y, place.width, place.height], content, `${width}x${height} in ${box}`);
}
