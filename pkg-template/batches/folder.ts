import { checkFunction, checkInteger, checkOptions, isObject } from '../runtime/arguments.js';
import { TensorprepError, causedBy, classOf, mustBe } from '../runtime/error.js';
import { checkLength } from '../runtime/lists.js';
import type { TensorResult, TensorLike, TensorOf } from '../runtime/tensor.js';
import type { Dataset } from './dataset.js';
import { plainTensor } from './stack.js';

/**
 * A file from `<input webkitdirectory>`, or any blob with its path.
 *
 * @example
 * ```ts
 * const entries: FolderEntry[] = ['dogs/1.jpg', 'cats/1.jpg'].map((path) => ({ path, file: new Blob() }));
 * const prep = new Preprocessor(presets.imagenet);
 * console.log(imageFolder(entries, (file) => prep.run(file)).paths); // ['cats/1.jpg', 'dogs/1.jpg']
 * ```
 */
export type FolderEntry = File | { path: string; file: Blob };

/**
 * Images labelled by their folders.
 *
 * @example
 * ```ts
 * const files = ['pets/dogs/1.jpg', 'pets/cats/1.jpg', 'pets/cats/2.jpg'].map((path) => ({ path, file: new Blob() }));
 * const prep = new Preprocessor(presets.imagenet);
 * const photos: ImageFolder = imageFolder(files, (file) => prep.run(file));
 * console.log(photos.length, photos.classes); // 3, ['cats', 'dogs']
 * ```
 */
export interface ImageFolder<Image = TensorResult> extends Dataset<{ image: Image; label: number }> {
  /** The folders' names. A label is an index into them. */
  classes: string[];
  /** The path of each sample. */
  paths: string[];
  /** Opens and transforms one file. `label` is the index of its folder in `classes`. */
  get(index: number): Promise<{ image: Image; label: number }>;
}

/**
 * Which files an `imageFolder` takes.
 *
 * @example
 * ```ts
 * const files = ['cats/1.jpg', 'cats/2.tif', 'dogs/1.png'].map((path) => ({ path, file: new Blob() }));
 * const prep = new Preprocessor(presets.imagenet);
 * // Most browsers cannot decode TIFF.
 * const options: FolderOptions = { filter: (path) => !path.endsWith('.tif') };
 * console.log(imageFolder(files, (file) => prep.run(file), options).paths); // ['cats/1.jpg', 'dogs/1.png']
 * ```
 */
export interface FolderOptions {
  /** Is called with each image's path. Return false to leave the image out; classes and labels stay the same. */
  filter?: (path: string) => boolean;
}

interface Photo {
  path: string;
  file: Blob;
  folders: string[];
  name: string;
}

/**
 * torchvision's extensions, and GIF and AVIF. `._` files are macOS's metadata, whatever they end in.
 */
const IMAGE = /^(?!\._).*\.(jpe?g|png|ppm|bmp|pgm|tiff?|webp|gif|avif)$/is;

/**
 * torchvision's `ImageFolder`: the same classes and the same order. A file is not opened until `get` asks for it.
 *
 * The class is the first folder below the images' common root. Images in the root itself are skipped, unless all are
 * there, which makes the root the one class. Images end in `.jpg`, `.jpeg`, `.png`, `.ppm`, `.bmp`, `.pgm`, `.tif`,
 * `.tiff`, `.webp`, `.gif` or `.avif`, in any case. A `transform`'s result of `[1, C, H, W]` loses its batch axis.
 *
 * @example
 * ```ts browser
 * // The `files` of an <input type="file" webkitdirectory> fit as they are.
 * const files = ['cats/1.jpg', 'dogs/1.jpg'].map((path) => ({ path, file }));
 * const prep = new Preprocessor(presets.imagenet);
 * const { image, label } = await imageFolder(files, (photo) => prep.run(photo)).get(1);
 * console.log(image.dims, label); // [3, 224, 224], 1
 * ```
 */
export function imageFolder<T extends TensorLike>(
  files: Iterable<FolderEntry>,
  transform: (file: Blob) => T | Promise<T>,
  options?: FolderOptions,
): ImageFolder<TensorOf<T>> {
  const { filter = () => true } = checkOptions(options, ['filter']);
  checkFunction('transform', transform);
  checkFunction('options.filter', filter);
  const photos = findPhotos(files);
  const depth = classDepth(photos);
  const all = photos
    .filter(({ folders }) => folders.length > depth)
    .map((photo) => ({ ...photo, className: photo.folders[depth], folder: photo.folders.slice(depth).join('/') }))
    .sort(
      (a, b) => byCodePoint(a.className, b.className) || byCodePoint(a.folder, b.folder) || byCodePoint(a.name, b.name),
    );
  // The classes are taken before filtering, so that the filter cannot change a label.
  const classes = [...new Set(all.map(({ className }) => className))];
  const samples = all.filter(({ path }) => filter(path));
  const labels = new Map(classes.map((name, label) => [name, label]));
  return {
    length: samples.length,
    classes,
    paths: samples.map(({ path }) => path),
    async get(index) {
      const { path, file, className } = samples[checkInteger('index', index, 0, samples.length - 1)];
      const image = plainTensor('transform()', await transformFile(transform, file, path));
      if (image.dims.length === 4 && image.dims[0] === 1) image.dims.shift();
      return { image: image as TensorOf<T>, label: labels.get(className)! };
    },
  };
}

/** Adds the path to errors in decoding. They only call the file `source`, which does not find it among thousands. */
async function transformFile<T>(transform: (file: Blob) => T | Promise<T>, file: Blob, path: string): Promise<T> {
  try {
    return await transform(file);
  } catch (cause) {
    if (!(cause instanceof TensorprepError && ['decode', 'too-large', 'unsupported'].includes(cause.code))) throw cause;
    const kind = /\.tiff?$/i.test(path) ? ' (most browsers decode no TIFF)' : '';
    throw causedBy(
      cause,
      cause.code,
      `'${path}' cannot be read${kind}; convert it, or leave it out with options.filter`,
    );
  }
}

function findPhotos(files: Iterable<FolderEntry>): Photo[] {
  if (typeof files !== 'object' || ArrayBuffer.isView(files) || typeof files?.[Symbol.iterator] !== 'function') {
    throw mustBe('files', 'an iterable of files', files);
  }
  if (Array.isArray(files)) checkLength('files', files.length);
  const photos: Photo[] = [];
  let count = 0;
  for (const entry of files) {
    const { path, file } = checkEntry(`files[${count}]`, entry);
    checkLength('files', ++count);
    const folders = path.split(/[/\\]/).filter((part) => part !== '' && part !== '.');
    const name = folders.pop() ?? '';
    if (IMAGE.test(name)) photos.push({ path, file, folders, name });
  }
  if (!photos.some(({ folders }) => folders.length > 0)) {
    const rule = "hold an image in a class's folder, as in 'cats/1.jpg'";
    throw new TensorprepError('invalid-argument', `files must ${rule}, but none of its ${count} paths is one`);
  }
  return photos;
}

function checkEntry(name: string, entry: FolderEntry): { path: string; file: Blob } {
  if (classOf(entry) === 'File') {
    const file = entry as File;
    return { path: file.webkitRelativePath || file.name, file };
  }
  if (!isObject(entry)) throw mustBe(name, 'a File or { path, file }', entry);
  const { path, file } = entry as { path: unknown; file: Blob };
  if (typeof path !== 'string') throw mustBe(`${name}.path`, 'a string', path);
  if (!/^(Blob|File)$/.test(classOf(file))) throw mustBe(`${name}.file`, 'a Blob', file);
  return { path, file };
}

/** The number of folders above the classes: those that all photos share. */
function classDepth(photos: Photo[]): number {
  const root = photos[0].folders;
  let depth = 0;
  while (depth < root.length && photos.every(({ folders }) => folders[depth] === root[depth])) depth++;
  // Where all photos lie in one folder, that folder is the only class.
  return photos.some(({ folders }) => folders.length > depth) ? depth : depth - 1;
}

/** Python's order. JavaScript's own compares UTF-16 units, which puts emoji before U+E000 to U+FFFF. */
function byCodePoint(a: string, b: string): number {
  if (a === b) return 0;
  let index = 0;
  while (a[index] === b[index]) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}
