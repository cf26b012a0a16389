// The files of make_pictures.py, and the checks that they give Pillow's pixels. For Node and browsers.
import { Preprocessor, decodeImage, presets } from 'tensorprep';
import { digest, fails, fixture, fixtureBytes, same } from './check.mjs';

const [cases, bytes] = [await fixture('pictures'), await fixtureBytes('pictures.bin')];

export const intact = cases.filter((item) => item.name);
export const damaged = cases.filter((item) => item.of);

export const caseNamed = (name) => intact.find((item) => item.name === name);

export function pictureBytes(name) {
  const { start, length } = caseNamed(name);
  return bytes.slice(start, start + length);
}

export async function checkPicture(item) {
  const { name, dims, type } = item;
  const file = pictureBytes(name);

  const rgb = await decodeImage(new Blob([file]));
  same([rgb.type, rgb.dims, await digest(rgb.data)], ['uint8', [3, dims[1], dims[2]], item.rgb], name);
  const stored = await decodeImage(file.buffer, { mode: 'stored' });
  same([stored.type, stored.dims, await digest(stored.data)], [type, dims, item.stored], `${name} as stored`);
  same(stored.palette && (await digest(stored.palette)), item.palette, `the palette of ${name}`);

  const tensorOf = async (spec) => digest((await new Preprocessor(spec).run(file)).data);
  same(await tensorOf({ dtype: 'uint8' }), item.rgb, `${name} through the pass`);
  same(await tensorOf(presets.imagenet), item.imagenet, `the tensor of ${name}`);
  if (item.over)
    same(await tensorOf({ alpha: { over: [10, 200, 90] }, dtype: 'uint8' }), item.over, `${name} on green`);
}

/** What Pillow refuses is refused, even where the spec needs only the top row. What it reads is read alike. */
export async function checkDamaged(item) {
  const file = pictureBytes(item.of).slice(0, item.length);
  if ('at' in item) file[item.at] ^= 0xff;
  if (item.rgb) return same(await digest((await decodeImage(file)).data), item.rgb, JSON.stringify(item));
  const cause =
    'at' in item ? /file that cannot be decoded: \w/ : new RegExp(`file that is cut off after ${item.length} bytes$`);
  await fails(() => decodeImage(file), 'decode', cause);
  await fails(() => new Preprocessor({}).run(file, { roi: { x: 0, y: 0, width: 1, height: 1 } }), 'decode', cause);
}
