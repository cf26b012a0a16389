// Where a GeoTIFF lies, as rasterio reports it.
import type { Georeference } from '../georeference.js';
import type { Tags } from './tags.js';

const [PIXEL_IS_POINT, USER_DEFINED] = [2, 32767];

/** Nothing for an image with no affine transform, such as an overview or one placed by control points. */
export function readGeoreference(tags: Tags): Georeference | undefined {
  const transform = readTransform(tags);
  if (!transform) return undefined;
  const keys = tags.image.getGeoKeys() ?? {};
  const [a, b, c, d, e, f] = transform;
  // Such a file places the centre of a pixel, and not its corner.
  const shift = keys.GTRasterTypeGeoKey === PIXEL_IS_POINT ? 0.5 : 0;
  return { transform: [a, b, c - shift * (a + b), d, e, f - shift * (d + e)], crs: nameCrs(keys) };
}

function readTransform(tags: Tags): number[] | undefined {
  const [scale, matrix] = [tags.numbers('ModelPixelScale'), tags.numbers('ModelTransformation')];
  const [column, row, , x, y] = tags.numbers('ModelTiepoint');
  if (scale[0] && y !== undefined) return [scale[0], 0, x - column * scale[0], 0, -scale[1], y + row * scale[1]];
  return matrix.length === 16 ? [0, 1, 3, 4, 5, 7].map((index) => matrix[index]) : undefined;
}

/** Names a coordinate system by its EPSG code or, if it has none, by its parameters. */
function nameCrs(keys: Record<string, unknown>): string | undefined {
  const code = keys.ProjectedCSTypeGeoKey ?? keys.GeographicTypeGeoKey;
  if (code !== undefined && code !== USER_DEFINED) return `EPSG:${code}`;
  const parameters = Object.entries(keys).filter(([key]) => !/Citation|RasterType|Vertical/.test(key));
  return parameters.map(([key, value]) => `${key}=${value}`).join(' ') || undefined;
}
