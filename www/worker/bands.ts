// Which bands of a raster are shown.
import { TileDataset, gridWindows, type Raster, type TileOptions } from 'tensorprep';
import { Problem } from '../problem.js';

/** Is told how many of the tiles have been measured. */
export type Watch = { signal: AbortSignal; onProgress(done: number, total?: number): unknown };

/**
 * One band for grey, or three for colour, counted from 0. They are those that were `typed`, which count from 1, or else
 * the first that are neither empty nor the `alpha`.
 */
export async function chooseBands(
  raster: Raster,
  typed: string,
  alpha: number | undefined,
  watch: Watch,
): Promise<number[]> {
  if (typed) return parseBands(typed, raster.bands);
  if (raster.bands === 1) return [0];
  const found: number[] = [];
  for (let band = 0; band < raster.bands && found.length < 3; band++) {
    if (band !== alpha && (await varies(raster, band, watch))) found.push(band);
  }
  return found.length === 3 ? found : [found[0] ?? 0];
}

/** Clipped windows hold each pixel once. */
export function eachPixelOnce(image: Raster, options: TileOptions): TileDataset {
  return new TileDataset([{ image }], gridWindows(image, { size: 512, edge: 'clip' }), options);
}

function parseBands(typed: string, count: number): number[] {
  const bands = typed.match(/[^\s,]+/g)?.map((number) => Number(number) - 1) ?? [];
  const exists = (band: number) => Number.isInteger(band) && band >= 0 && band < count;
  if ([1, 3].includes(bands.length) && bands.every(exists)) return bands;
  throw new Problem(`Give one band for grey, or three for red, green and blue, each from 1 to ${count}.`, 'bands');
}

/** An empty band is all missing, or all one value. Any other usually shows itself in its first tile. */
async function varies(raster: Raster, band: number, { onProgress }: Watch): Promise<boolean> {
  const tiles = eachPixelOnce(raster, { bands: [band], imageValue: NaN });
  let first: number | undefined;
  for (let index = 0; index < tiles.length; index++) {
    const { image } = await tiles.get(index);
    if (image.data.some((value) => Number.isFinite(value) && value !== (first ??= value))) return true;
    await onProgress(index + 1, tiles.length);
  }
  return false;
}
