// Opening a photo or a GeoTIFF as tiles of values from 0 to 1.
import type { GeoTIFFImage } from 'geotiff';
import { DataLoader, Scaler, TileDataset, gridWindows, rasterFromGeoTiff, rasterFromSource, unstack } from 'tensorprep';
import type { Raster, ScalerOptions, Tensor, TileOptions, TileSample } from 'tensorprep';
import { Problem, withUserError, messageOf } from '../problem.js';
import { withPhoto } from './pictures.js';
import { loaded } from './task.js';

/** How a file's values become colours. The code that the page shows is written from this. */
export type ColorMapping = { options: TileOptions } & (
  { kind: 'photo' | 'palette' } | { kind: 'stretch'; stretch: ScalerOptions; limits: number[][] }
);

export interface Opened {
  raster: Raster;
  colorMapping: ColorMapping;
  /** From a tile as it is read, in which NaN is a missing pixel, to what the model gets. */
  prepare(tile: Tensor): Tensor;
}

/** Is told how many of the tiles have been measured. */
type Watch = { signal: AbortSignal; onProgress(done: number, total?: number): unknown };

/** Values of the tag PhotometricInterpretation. */
const [MIN_IS_WHITE, PALETTE] = [0, 3];

export async function openRaster(file: File | undefined, watch: Watch): Promise<Opened> {
  if (!file || !(await isTiff(file))) {
    const raster = await withPhoto(file, 'a picture or a GeoTIFF', rasterFromSource);
    return { raster, colorMapping: { kind: 'photo', options: { scale: 1 / 255 } }, prepare: (tile) => tile };
  }
  const { fromBlob } = await loaded(import('geotiff'));
  const cutOff = () => `“${file.name}” starts as a TIFF does, but is cut off or damaged.`;
  const image = await withUserError('file', cutOff, async () => (await fromBlob(file)).getImage());
  const raster = rasterFromGeoTiff(image);
  const photometric = image.fileDirectory.getValue('PhotometricInterpretation');
  const options = {
    bands: raster.bands < 3 ? [0] : [0, 1, 2],
    nodata: image.getGDALNoData() ?? undefined,
    imageValue: NaN,
    scale: photometric === MIN_IS_WHITE ? -1 : undefined,
  };
  return photometric === PALETTE ? withPalette(image, raster, options) : withStretch(file, raster, options, watch);
}

/** By its first bytes, since a name can be wrong. */
async function isTiff(file: File): Promise<boolean> {
  const start = await file.slice(0, 4).text();
  return ['II*\0', 'MM\0*', 'II+\0', 'MM\0+'].includes(start);
}

async function withPalette(image: GeoTIFFImage, raster: Raster, options: TileOptions): Promise<Opened> {
  const palette = (await image.fileDirectory.loadValue('ColorMap'))!;
  const prepare = ({ data, dims: [, height, width] }: Tensor): Tensor => ({
    type: 'float32',
    dims: [3, height, width],
    data: new Float32Array(3 * data.length).map((_, i) => {
      const start = (Math.floor(i / data.length) * palette.length) / 3;
      return (palette[start + data[i % data.length]] ?? 0) / 65535;
    }),
  });
  return { raster, colorMapping: { kind: 'palette', options }, prepare };
}

async function withStretch(file: File, raster: Raster, options: TileOptions, watch: Watch): Promise<Opened> {
  // Clipped windows hold each pixel once.
  const tiles = new TileDataset([{ image: raster }], gridWindows(raster, { size: 512, edge: 'clip' }), options);
  const select = (batch: Pick<TileSample, 'image'>) => finite(batch.image);
  const fit = async (choice: ScalerOptions) => {
    const stretch: ScalerOptions = { normtype: 'percentile', axes: [0, 2, 3], nodata: NaN, fill: 0, ...choice };
    const scaler = await new Scaler(stretch).fit(new DataLoader(tiles), { select, ...watch });
    const { min, max } = scaler.stateDict();
    const [lows, highs] = [min, max].map((nested) => (nested as number[]).flat(4));
    const limits = lows.map((low, band) => [low, highs[band]]);
    const prepare = (tile: Tensor) => unstack(scaler.transform(finite(tile)))[0];
    return { raster, colorMapping: { kind: 'stretch', options, stretch, limits } as const, prepare };
  };

  const usual = await fit({ percentiles: [2, 98] }).catch((error) => {
    if (!/(all|only) nodata/.test(messageOf(error))) throw error;
    throw new Problem(`“${file.name}” has nothing to show: every pixel of a band is marked as missing.`, 'file');
  });
  if (usual.colorMapping.limits.some(([low, high]) => low < high)) return usual;
  // A mask may be nearly all one value.
  const whole = await fit({ percentiles: [0, 100] });
  // Or it may hold only 1, and call its 0 missing. A lone value goes to the start of the range, so that is made white.
  return whole.colorMapping.limits.every(([low, high]) => low === high && low > 0) ? fit({ range: [1, 2] }) : whole;
}

/** Decibels are minus infinity where there was no signal. Those count as missing. */
function finite(tile: Tensor): Tensor {
  return { ...tile, data: tile.data.map((value) => (Number.isFinite(value) ? value : NaN)) };
}
