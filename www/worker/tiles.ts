import {
  Preprocessor,
  Stitcher,
  TileDataset,
  gridWindows,
  rasterFromGeoTiff,
  rasterFromTensor,
  toImageData,
  unstack,
  type Raster,
  type Rect,
  type Size,
  type Tensor,
} from 'tensorprep';
import { drawScene } from '../scene.js';

export interface Settings {
  size: number;
  stride: number;
  edge: 'pad' | 'shift';
  blend: 'hann' | 'average';
}

export interface Progress {
  source: ImageData;
  stitched: ImageData;
  lastTiles: ImageData[];
  /** The windows so far, in the pixels of `source`. */
  outlines: Rect[];
  done: number;
  total: number;
}

const PREVIEW_SIDE = 720;
const UNIT_RANGE = { normalize: {} };
let running: AbortController | undefined;

export function cancel(): void {
  running?.abort();
}

/** Filters and stitches a raster that need not fit in memory. Gives whether it got to the end. */
export async function run(
  file: File | undefined,
  settings: Settings,
  report: (progress: Progress) => void,
): Promise<boolean> {
  cancel();
  const { signal } = (running = new AbortController());
  const image = await open(file);
  const { blend, ...grid } = settings;
  const windows = gridWindows(image, grid);
  const bands = image.bands < 3 ? [0, 0, 0] : [0, 1, 2];
  const tiles = new TileDataset([{ image }], windows, { bands, scale: 1 / (await whiteLevel(image)) });
  const stitcher = new Stitcher(image, { channels: 1, blend });

  const last = windows[windows.length - 1];
  const extent = { width: last.x + last.width, height: last.y + last.height };
  const [source, stitched] = [new Preview(extent), new Preview(extent)];
  let [lastTiles, reported]: [ImageData[], number] = [[], 0];
  for (const [index, window] of windows.entries()) {
    const tile = (await tiles.get(index)).image as Tensor;
    stitcher.add(window, edges(tile));
    const picture = toImageData(tile, UNIT_RANGE);
    await source.draw(picture, window.x, window.y);
    lastTiles = [...lastTiles.slice(-3), picture];
    // Rows above the next window are complete.
    const next = windows[index + 1]?.y ?? image.height;
    if (next > window.y) {
      const rows = stitcher.flush(Math.min(next, image.height));
      if (rows.data.length) await stitched.draw(toImageData(rows, UNIT_RANGE), 0, rows.y);
    }
    if (window === last || performance.now() - reported > 100) {
      const outlines = windows.slice(0, index + 1).map((rect) => source.scaled(rect));
      report({
        source: source.read(),
        stitched: stitched.read(),
        lastTiles,
        outlines,
        done: index + 1,
        total: windows.length,
      });
      // A turn of the event loop lets a cancel through.
      await new Promise((resolve) => setTimeout(resolve));
      reported = performance.now();
    }
    if (signal.aborted) return false;
  }
  return true;
}

async function open(file?: File): Promise<Raster> {
  if (file && /\.tiff?$/i.test(file.name)) {
    const { fromBlob } = await import('geotiff');
    return rasterFromGeoTiff(await (await fromBlob(file)).getImage());
  }
  const batch = await new Preprocessor({ dtype: 'uint8' }).run(file ?? drawScene(new OffscreenCanvas(1500, 1260), 1));
  return rasterFromTensor(unstack(batch)[0]);
}

/** The value to show as white: 255 for bytes, and otherwise the largest near the middle. */
async function whiteLevel(raster: Raster): Promise<number> {
  const [width, height] = [Math.min(512, raster.width), Math.min(512, raster.height)];
  const { data } = await raster.read({
    x: (raster.width - width) >> 1,
    y: (raster.height - height) >> 1,
    width,
    height,
  });
  if (data instanceof Uint8Array) return 255;
  return (data as Float32Array).reduce((largest, value) => (value > largest ? value : largest), 0) || 1;
}

/** Stands in for a model: how fast the colour changes at each pixel. */
function edges({ data, dims: [channels, height, width] }: Tensor): Tensor {
  const result = new Float32Array(height * width);
  for (let channel = 0; channel < channels; channel++) {
    for (let y = 1; y < height - 1; y++) {
      for (let x = 1, i = (channel * height + y) * width + 1; x < width - 1; x++, i++) {
        result[y * width + x] +=
          2 * (Math.abs(data[i + 1] - data[i - 1]) + Math.abs(data[i + width] - data[i - width]));
      }
    }
  }
  return { type: 'float32', data: result, dims: [1, height, width] };
}

/** A small picture of a large one, put together from its pieces. */
class Preview {
  readonly #scale: number;
  readonly #context: OffscreenCanvasRenderingContext2D;

  constructor({ width, height }: Size) {
    this.#scale = PREVIEW_SIDE / Math.max(width, height);
    const canvas = new OffscreenCanvas(Math.ceil(width * this.#scale), Math.ceil(height * this.#scale));
    this.#context = canvas.getContext('2d', { willReadFrequently: true })!;
    this.#context.imageSmoothingQuality = 'high';
  }

  /** In whole pixels, so that pieces meet without a seam. */
  scaled({ x, y, width, height }: Rect): Rect {
    const [left, top, right, bottom] = [x, y, x + width, y + height].map((edge) => Math.round(edge * this.#scale));
    return { x: left, y: top, width: right - left, height: bottom - top };
  }

  async draw(piece: ImageData, x: number, y: number): Promise<void> {
    const [bitmap, to] = [
      await createImageBitmap(piece),
      this.scaled({ x, y, width: piece.width, height: piece.height }),
    ];
    this.#context.drawImage(bitmap, to.x, to.y, to.width, to.height);
    bitmap.close();
  }

  read(): ImageData {
    return this.#context.getImageData(0, 0, this.#context.canvas.width, this.#context.canvas.height);
  }
}
