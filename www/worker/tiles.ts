import { Stitcher, TileDataset, gridWindows, toImageData, type Rect, type Size, type Tensor } from 'tensorprep';
import { UNIT_RANGE } from './pictures.js';
import { Preview } from './preview.js';
import { withGaps, withRaster, type ColorMapping, type Opened } from './rasters.js';
import { edges } from './mock-models.js';
import type { Context } from './task.js';

export interface TileSettings {
  file?: File;
  /** The bands to show, as the user typed them. */
  bands: string;
  grid: { size: number; stride: number; edge: 'pad' | 'shift' };
  blend: 'hann' | 'average';
}

export interface Progress {
  done: number;
  total: number;
  /** None while a GeoTIFF's values are being measured. */
  view?: {
    colorMapping: ColorMapping;
    size: Size & { bands: number };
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
  const onProgress = (done: number, total = done) => reportThrottled(() => ({ done, total }));
  return withRaster(settings, { signal, onProgress }, (opened) => stitch(opened, settings, reportThrottled));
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
      size: { width: raster.width, height: raster.height, bands: raster.bands },
      source: source.picture,
      stitched: stitched.picture,
      lastTiles,
      outlines: windows.slice(0, done).map((window) => source.scaled(window)),
    },
  });

  for (const [index, window] of windows.entries()) {
    const image = withGaps((await tiles.get(index)).image, colorMapping);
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
    while (i < data.length && Number.isNaN(data[i])) i += area;
    if (i >= data.length) picture.data[4 * pixel + 3] = 0;
  }
  return picture;
}
