// A folder of photos as `<input webkitdirectory>` gives it, with files that are not images. For browsers.
import { noise } from './seeded.mjs';

export const PHOTO = { width: 6, height: 4 };

const PHOTOS = ['chats/1.png', 'chats/2.PNG', 'chats/mon été.png', 'éléphants roses/a.png', 'éléphants roses/b.png'];
const LITTER = ['.DS_Store', 'chats/._1.png', 'chats/Thumbs.db'];

function picked(path, content) {
  const file = new File([content], path.split('/').at(-1));
  return Object.defineProperty(file, 'webkitRelativePath', { value: `photos/${path}` });
}

function png(rgb) {
  const image = new ImageData(PHOTO.width, PHOTO.height);
  image.data.set(image.data.map((_, i) => (i % 4 === 3 ? 255 : rgb[i - (i >> 2)])));
  const canvas = Object.assign(document.createElement('canvas'), PHOTO);
  canvas.getContext('2d').putImageData(image, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

/** The files out of order, and the RGB levels of all five photos in order. */
export async function photoFolder() {
  const levels = PHOTOS.map((_, seed) => noise(seed, PHOTO.width * PHOTO.height * 3));
  const photos = await Promise.all(PHOTOS.map(async (path, i) => picked(path, await png(levels[i]))));
  const files = [...photos, ...LITTER.map((path) => picked(path, 'litter'))].reverse();
  return { files, pixels: levels.flatMap((rgb) => [...rgb]) };
}
