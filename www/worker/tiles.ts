import { Stitcher, TileDataset, gridWindows, toImageData, type Rect, type Size, type Tensor } from 'tensorprep';
import { withUserError } from '../problem.js';
import { UNIT_RANGE } from './pictures.js';
import { Preview } from './preview.js';
import { openRaster, type ColorMapping, type Opened } from './rasters.js';
import { edges } from './mock-models.js';
import type { Context } from './task.js';

export interface TileSettings {
  file?: File;
  grid: { size: number; stride: number; edge: 'pad' | 'shift' };
  blend: 'hann' | 'average';
}

export interface Progress {
  done: number;
  total: number;
  /** None while a GeoTIFF's values are being measured. */
  view?: {
    colorMapping: ColorMapping;
    size: Size;
    source: ImageData;
    stitched: ImageData;
    lastTiles: ImageData[];
    /** The windows so far, in the pixels of `source`. */
    outlines: Rect[];
  };
}

const REPORT_MS = 100;

/** Filters and stitches a raster that need not fit in memory. */
export function stitchTiles(settings: TileSettings, { signal, report }: Context<Progress>): Promise<Progress> {
  let due = 0;
  const reportThrottled = async (progress: () => Progress) => {
    if (performance.now() < due) return;
    await report(progress());
    signal.throwIfAborted();
    due = performance.now() + REPORT_MS;
  };
  const explain = (cause: string) => `“${settings.file?.name ?? 'The built-in sample'}” could not be read: ${cause}`;
  return withUserError('file', explain, async () => {
    const onProgress = (done: number, total = done) => reportThrottled(() => ({ done, total }));
    return stitch(await openRaster(settings.file, { signal, onProgress }), settings, reportThrottled);
  });
}

async function stitch(
  { raster, colorMapping, prepare }: Opened,
  { grid, blend }: TileSettings,
  reportThrottled: (progress: () => Progress) => Promise<void>,
): Promise<Progress> {
  const windows = gridWindows(raster, grid);
  const tiles = new TileDataset([{ image: raster }], windows, colorMapping.options);
  const stitcher = new Stitcher(raster, { channels: 1, blend });
  const [source, stitched] = [new Preview(raster), new Preview(raster)];
  let lastTiles: ImageData[] = [];
  const progress = (done: number): Progress => ({
    done,
    total: windows.length,
    view: {
      colorMapping,
      size: { width: raster.width, height: raster.height },
      source: source.picture,
      stitched: stitched.picture,
      lastTiles,
      outlines: windows.slice(0, done).map((window) => source.scaled(window)),
    },
  });

  for (const [index, window] of windows.entries()) {
    const { image } = await tiles.get(index);
    const tile = prepare(image);
    stitcher.add(window, edges(tile));
    lastTiles = [...lastTiles.slice(-3), toImageData(tile, UNIT_RANGE)];
    source.draw(clearWhereMissing(toImageData(tile, UNIT_RANGE), image), window.x, window.y);
    // Rows above the next window are complete.
    const next = windows[index + 1]?.y ?? raster.height;
    if (next > window.y) {
      const rows = stitcher.flush(next);
      stitched.draw(toImageData(rows, UNIT_RANGE), 0, rows.y);
    }
    await reportThrottled(() => progress(index + 1));
  }
  return progress(windows.length);
}

/** A pixel is missing if all of its bands are. */
function clearWhereMissing(picture: ImageData, { data }: Tensor): ImageData {
  const area = picture.width * picture.height;
  for (let pixel = 0; pixel < area; pixel++) {
    let i = pixel;
    while (i < data.length && !Number.isFinite(data[i])) i += area;
    if (i >= data.length) picture.data[4 * pixel + 3] = 0;
  }
  return picture;
}
