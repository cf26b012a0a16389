// Opening a photo or a GeoTIFF as tiles of values from 0 to 1.
import type { GeoTIFFImage } from 'geotiff';
import { DataLoader, Scaler, rasterFromGeoTiff, rasterFromSource, unstack } from 'tensorprep';
import type { Raster, ScalerOptions, Tensor, TileOptions, TileSample } from 'tensorprep';
import { fileProblem, loaded } from '../problem.js';
import { chooseBands, eachPixelOnce, type Watch } from './bands.js';
import { readingFile } from './file-problems.js';
import { withPhoto } from './pictures.js';

/** How the tiles of a file are read. */
interface Reading {
  options: TileOptions;
  /** Whether the last of the bands that are read is an alpha. */
  hasAlpha?: boolean;
}

/** How a file's values become colours. The caption and the code that the page shows are written from this. */
export type ColorMapping = Reading &
  (
    | { kind: 'photo' | 'palette' }
    | { kind: 'levels'; fill: number }
    | { kind: 'stretch'; stretch: ScalerOptions; limits: number[][] }
  );

export interface Opened {
  raster: Raster;
  colorMapping: ColorMapping;
  /** From a tile of `withGaps` to what the model gets. */
  prepare(tile: Tensor): Tensor;
}

/** Values of the tag PhotometricInterpretation. */
const [MIN_IS_WHITE, RGB, PALETTE, YCBCR] = [0, 2, 3, 6];
/** Values of the tag ExtraSamples: premultiplied, and not. */
const ALPHAS = [1, 2];

/** Hands `use` the opened file, or without one the built-in sample. `bands` is what the user has typed. */
export async function withRaster<T>(
  { file, bands }: { file?: File; bands: string },
  watch: Watch,
  use: (opened: Opened) => Promise<T>,
): Promise<T> {
  if (file && (await readingFile(file, 'raster', () => isTiff(file)))) {
    return readingFile(file, 'tiff', async () => use(await openTiff(file, bands, watch)));
  }
  const raster = await withPhoto(file, 'raster', rasterFromSource);
  return use({ raster, colorMapping: { kind: 'photo', options: { scale: 1 / 255 } }, prepare: (tile) => tile });
}

/** The colours of one tile, with NaN for each value that is transparent, or infinite as decibels may be. */
export function withGaps({ data, dims }: Tensor, { hasAlpha }: Reading): Tensor {
  const [bands, height, width] = dims.slice(-3);
  const colors = hasAlpha ? bands - 1 : bands;
  const [area, end] = [height * width, colors * height * width];
  const isOpaque = (i: number) => !hasAlpha || data[end + (i % area)];
  return {
    type: 'float32',
    data: data.slice(0, end).map((value, i) => (Number.isFinite(value) && isOpaque(i) ? value : NaN)),
    dims: dims.with(-3, colors),
  };
}

/** By its first bytes, since a name can be wrong. */
async function isTiff(file: File): Promise<boolean> {
  const start = await file.slice(0, 4).text();
  return ['II*\0', 'MM\0*', 'II+\0', 'MM\0+'].includes(start);
}

async function openTiff(file: File, typedBands: string, watch: Watch): Promise<Opened> {
  const { fromBlob } = await loaded(import('geotiff'));
  const image = await (await fromBlob(file)).getImage();
  const raster = rasterFromGeoTiff(image);
  const photometric = image.fileDirectory.getValue('PhotometricInterpretation')!;
  const isBytes = image.getArrayForSample(0, 0) instanceof Uint8Array && image.getBitsPerSample() === 8;
  const isOrdinary = isBytes && [RGB, YCBCR].includes(photometric);
  const alpha = alphaBandOf(image);
  const bands = await chooseBands(raster, typedBands.trim() || (isOrdinary ? '1, 2, 3' : ''), alpha, watch);
  const hasAlpha = alpha !== undefined;
  const options = {
    bands: hasAlpha ? [...bands, alpha] : bands,
    // An alpha says all that a nodata does, and its own values must not be taken for that.
    nodata: hasAlpha ? NaN : raster.nodata,
    imageValue: NaN,
    scale: isOrdinary ? 1 / 255 : photometric === MIN_IS_WHITE ? -1 : undefined,
  };
  if (photometric === PALETTE && bands.length === 1) return withPalette(image, raster, { options, hasAlpha });
  return isOrdinary ? asLevels(raster, { options, hasAlpha }) : withStretch(file, raster, { options, hasAlpha }, watch);
}

function alphaBandOf(image: GeoTIFFImage): number | undefined {
  const extras: number[] = Array.from(image.fileDirectory.getValue('ExtraSamples') ?? []);
  const index = extras.findIndex((extra) => ALPHAS.includes(extra));
  return index < 0 ? undefined : image.getSamplesPerPixel() - extras.length + index;
}

/** A pixel may have the nodata in only some of its bands, as pure blue has 255. Those values are given back. */
function asLevels(raster: Raster, reading: Reading): Opened {
  const fill = Math.min(1, Math.max(0, (reading.options.nodata || 0) / 255));
  const prepare = (tile: Tensor) => ({ ...tile, data: tile.data.map((value) => (Number.isNaN(value) ? fill : value)) });
  return { raster, colorMapping: { kind: 'levels', ...reading, fill }, prepare };
}

async function withPalette(image: GeoTIFFImage, raster: Raster, reading: Reading): Promise<Opened> {
  const palette = (await image.fileDirectory.loadValue('ColorMap'))!;
  const prepare = ({ data, dims: [, height, width] }: Tensor): Tensor => ({
    type: 'float32',
    dims: [3, height, width],
    data: new Float32Array(3 * data.length).map((_, i) => {
      const start = (Math.floor(i / data.length) * palette.length) / 3;
      return (palette[start + data[i % data.length]] ?? 0) / 65535;
    }),
  });
  return { raster, colorMapping: { kind: 'palette', ...reading }, prepare };
}

async function withStretch(file: File, raster: Raster, reading: Reading, watch: Watch): Promise<Opened> {
  const { bands, nodata = 0, scale = 1 } = reading.options;
  // A positive nodata is the highest value of its type, which one band of a colour may reach by being saturated.
  const fill = bands!.length >= 3 && nodata * scale > 0 ? 1 : 0;
  const select = (batch: Pick<TileSample, 'image'>) => withGaps(batch.image, reading);
  const fit = async (choice: ScalerOptions) => {
    const stretch: ScalerOptions = { normtype: 'percentile', axes: [0, 2, 3], nodata: NaN, fill, ...choice };
    const tiles = new DataLoader(eachPixelOnce(raster, reading.options));
    const scaler = await new Scaler(stretch).fit(tiles, { select, ...watch });
    const { min, max } = scaler.stateDict();
    const [lows, highs] = [min, max].map((nested) => (nested as number[]).flat(4));
    const limits = lows.map((low, band) => [low, highs[band]]);
    const prepare = (tile: Tensor) => unstack(scaler.transform(tile))[0];
    return { raster, colorMapping: { kind: 'stretch', ...reading, stretch, limits } as const, prepare };
  };

  const usual = await fit({ percentiles: [2, 98] }).catch((error) => {
    if (!/(all|only) nodata/.test(String(error))) throw error;
    throw fileProblem(file, 'has nothing to show: every pixel of a band is marked as missing');
  });
  if (usual.colorMapping.limits.some(([low, high]) => low < high)) return usual;
  // A mask may be nearly all one value.
  const whole = await fit({ percentiles: [0, 100] });
  // Or it may hold only 1, and call its 0 missing. A lone value goes to the start of the range, so that is made white.
  return whole.colorMapping.limits.every(([low, high]) => low === high && low > 0) ? fit({ range: [1, 2] }) : whole;
}
