export { TileDataset, type TileOptions, type TileSample } from './dataset.js';
export type { Georeference } from './georeference.js';
export { rasterFromGeoTiff, type GeoTiffImage, type GeoTiffOptions } from './geotiff/raster.js';
export { padTo, type PadOptions, type Padded, type Sample } from './pad.js';
export { rasterFromTensor } from './raster.js';
export type { Scene } from './scene.js';
export { Stitcher, type StitcherOptions } from './stitcher.js';
export type { Raster } from './types.js';
export { gridWindows, randomWindows, type GridOptions, type RandomWindowOptions } from './windows.js';
