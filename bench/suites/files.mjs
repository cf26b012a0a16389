// Picture files to `presets.imagenet`: in a browser beside its own decoders, and in Node beside Pillow and torchvision.
// Pillow writes the files once, so `npm run test:python` must have installed it.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { python } from '../../scripts/setup/toolchain.mjs';
import { progress, root } from '../../scripts/shell.mjs';
import { race } from '../race.mjs';
import { startPython } from '../python.mjs';

const FOLDER = '/test-output/bench/files';
/** The name of each file, and Pillow's arguments for it. The EXIF orientation 6 is that of a phone's upright photo. */
const FILES = {
  '12 MP JPEG': ['12mp.jpg', [4000, 3000], { quality: 90 }],
  '1080p JPEG': ['1080p.jpg', [1920, 1080], { quality: 90 }],
  '48 MP JPEG': ['48mp.jpg', [8000, 6000], { quality: 90 }],
  '1080p PNG': ['1080p.png', [1920, 1080], {}],
  '12 MP JPEG, turned': ['turned.jpg', [4000, 3000], { quality: 90 }, 6],
  '1080p WebP': ['1080p.webp', [1920, 1080], { quality: 80 }],
  // Last, since the memory that it needs stays.
  '12 MP JPEG, progressive': ['progressive.jpg', [4000, 3000], { quality: 90, progressive: true }],
};

const SOURCE = `
import io, numpy, pathlib
from PIL import Image, ImageOps
from torchvision import transforms

imagenet = transforms.Compose([
    transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor(),
    transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
])
files = {}

def write(path, size, options, orientation):
    """A photo, enlarged, with a sensor's noise so that it compresses as a camera's does."""
    if pathlib.Path(path).exists():
        return
    photo = numpy.asarray(Image.open("../../../examples/classify/photos/cat.jpg").resize(size))
    grain = numpy.random.default_rng(0).integers(-6, 7, (*photo.shape[:2], 1), numpy.int16)
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray((photo + grain).clip(0, 255).astype(numpy.uint8)).save(path, exif=exif, **options)

def preprocess(path):
    if path not in files:
        files[path] = pathlib.Path(path).read_bytes()
    image = Image.open(io.BytesIO(files[path]))
    # Neither step copies the picture where it has nothing to do.
    ImageOps.exif_transpose(image, in_place=True)
    imagenet(image if image.mode == "RGB" else image.convert("RGB"))
`;

export async function run({ inBrowser, entry, withoutPeers }) {
  if (!existsSync(python)) {
    progress('The files suite needs the Python that `npm run test:python` installs');
    return [];
  }
  mkdirSync(join(root, FOLDER), { recursive: true });
  const pillow = startPython(SOURCE);
  const pathOf = (name) => join(root, FOLDER, name);
  // This also waits for Python's imports, which would take a core from the browser.
  for (const [name, size, options, orientation = 1] of Object.values(FILES)) {
    await pillow.contender('write', 'write', pathOf(name), size, options, orientation).write?.();
  }

  const urls = Object.entries(FILES).map(([title, [name]]) => [title, `${FOLDER}/${name}`]);
  const rows = await inBrowser('files.mjs', urls);
  if (!withoutPeers) {
    const { Preprocessor, init, presets } = await import(entry);
    await init();
    const [prep, out] = [new Preprocessor(presets.imagenet), new Float32Array(3 * 224 * 224)];
    for (const [title, [name]] of Object.entries(FILES)) {
      const bytes = readFileSync(pathOf(name));
      const contenders = {
        tensorprep: () => prep.run(bytes, { out }),
        ...pillow.contender('Pillow', 'preprocess', pathOf(name)),
      };
      rows.push(...(await race(`${title}, in Node`, contenders, { rounds: 21 })));
    }
  }
  pillow.stop();
  return rows;
}
