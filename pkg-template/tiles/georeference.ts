import { TensorprepError, describe, mustBe } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';

/**
 * Where a raster lies on the ground.
 *
 * @example
 * ```ts
 * // Pixels of 10 m, north up, with the top left corner at 500000 E, 4650000 N.
 * const georeference: Georeference = { transform: [10, 0, 500_000, 0, -10, 4_650_000], crs: 'EPSG:32633' };
 * const [a, b, c, d, e, f] = georeference.transform;
 * const [column, row] = [3, 2];
 * console.log(a * column + b * row + c, d * column + e * row + f); // 500_030, 4_649_980
 * ```
 */
export interface Georeference {
  /**
   * As rasterio's `[a, b, c, d, e, f]`: a pixel's corner is at `x = a·column + b·row + c`, `y = d·column + e·row + f`.
   */
  transform: readonly number[];
  /**
   * The coordinate system, such as `'EPSG:32633'`. For a GeoTIFF with no EPSG code it lists the geokeys, and serves
   * only for comparing.
   */
  crs?: string;
}

/** @internal The georeference of a raster once it is resized, if it has a valid one. */
export function resizedGeoreference(given: Georeference | undefined, from: Size, to: Size): Georeference | undefined {
  const georeference = validCopy(given);
  if (!georeference) return undefined;
  const [a, b, c, d, e, f] = georeference.transform;
  const scaleX = (term: number) => (term * from.width) / to.width;
  const scaleY = (term: number) => (term * from.height) / to.height;
  return { ...georeference, transform: [scaleX(a), scaleY(b), c, scaleX(d), scaleY(e), f] };
}

/** The largest offset between two rasters, in pixels. The strict one allows only for rounded coordinates. */
const [STRICT_TOLERANCE, TOLERANCE] = [0.01, 0.51];

/**
 * @internal Refuses rasters of one `size` that do not all cover the ground of the first. Unless it `isStrict`, it skips
 * what cannot be compared: a missing georeference, or a coordinate system with no EPSG code.
 */
export function checkSameGround(
  rasters: { name: string; source: { georeference?: Georeference } }[],
  size: Size,
  isStrict: boolean,
): void {
  const placed = isStrict ? rasters : rasters.filter(({ source }) => validCopy(source.georeference));
  if (placed.length < 2) return;
  const [first, ...others] = placed.map(({ name: path, source }) => ({
    path,
    ...requireValid(path, source.georeference),
  }));
  for (const { path, transform, crs } of others) {
    if (crs !== first.crs && (isStrict || [crs, first.crs].every((name) => /^EPSG:/.test(`${name}`)))) {
      throw mustBe(`${path}.georeference.crs`, `${describe(first.crs)} like ${first.path}'s`, crs);
    }
    const [[a, b, , d, e], distance] = [first.transform, maxCornerDistance(first.transform, transform, size)];
    const pixels = distance / Math.min(Math.hypot(a, d), Math.hypot(b, e));
    if (!(pixels <= (isStrict ? STRICT_TOLERANCE : TOLERANCE))) {
      const apart = `${Number(distance.toPrecision(4))} map units (${Number(pixels.toPrecision(4))} pixels)`;
      const remedy = 'warp them to one grid, or pass checkGeoreferencing: false if their pixels do match';
      const message = `${path} lies up to ${apart} from ${first.path} by its georeferencing; ${remedy}`;
      throw new TensorprepError('invalid-argument', message);
    }
  }
}

function requireValid(path: string, georeference?: Georeference): Georeference {
  const copy = validCopy(georeference);
  if (copy) return copy;
  throw mustBe(`${path}.georeference`, 'a transform of 6 numbers, for options.checkGeoreferencing', georeference);
}

function validCopy(georeference?: Georeference): Georeference | undefined {
  const { transform, crs } = georeference ?? {};
  const terms = transform?.length === 6 ? Array.from({ length: 6 }, (_, index) => transform[index]) : [NaN];
  return terms.every(Number.isFinite) ? { transform: terms, ...(crs !== undefined && { crs }) } : undefined;
}

/** How far apart two transforms put a corner of the raster, at most. */
function maxCornerDistance(one: readonly number[], other: readonly number[], { width, height }: Size): number {
  const [a, b, c, d, e, f] = one.map((term, index) => term - other[index]);
  const apart = (column: number, row: number) => Math.hypot(a * column + b * row + c, d * column + e * row + f);
  return Math.max(apart(0, 0), apart(width, 0), apart(0, height), apart(width, height));
}
