import { literal } from '../page/format.js';
import type { ColorMapping } from '../worker/rasters.js';
import type { TileSettings } from '../worker/tiles.js';
import { moduleOf } from './module.js';

/** How one kind of file is opened, and how a tile of it becomes the model's input. */
interface Opening {
  names: string[];
  helpers?: string[];
  lines: string[];
  input: string;
}

const OPEN_TIFF = ['const tiff = await (await fromBlob(file)).getImage();', 'const image = rasterFromGeoTiff(tiff);'];

const OPAQUE = [
  '// The last band is an alpha. Where that is 0, the others become NaN.',
  'function opaque({ data, dims }) {',
  '  const area = dims.at(-2) * dims.at(-1);',
  '  const alpha = data.subarray(-area);',
  '  const colours = data.slice(0, -area).map((x, i) => (alpha[i % area] ? x : NaN));',
  '  return { data: colours, dims: dims.with(-3, dims.at(-3) - 1) };',
  '}',
];

function opening(colorMapping: ColorMapping): Opening {
  const colorsOf = (tile: string) => (colorMapping.hasAlpha ? `opaque(${tile})` : tile);
  const options = [
    ...(colorMapping.options.scale === -1 ? ["// This file's lowest value is white."] : []),
    `const options = ${literal(colorMapping.options)};`,
  ];
  switch (colorMapping.kind) {
    case 'photo':
      return {
        names: ['rasterFromSource'],
        lines: ['const image = await rasterFromSource(file);', ...options],
        input: 'tile',
      };
    case 'levels':
      return {
        names: ['rasterFromGeoTiff'],
        helpers: [
          '// A model cannot take the NaN of a missing value.',
          `const fill = ${colorMapping.fill};`,
          'const filled = (tile) => ({ ...tile, data: tile.data.map((x) => (Number.isNaN(x) ? fill : x)) });',
        ],
        lines: [...OPEN_TIFF, ...options],
        input: `filled(${colorsOf('tile')})`,
      };
    case 'palette':
      return {
        names: ['rasterFromGeoTiff'],
        helpers: [
          '// A palette lists its reds, then its greens and its blues. Missing pixels become 0.',
          'const coloured = ({ data, dims: [, height, width] }, palette) => ({',
          '  dims: [3, height, width],',
          '  data: new Float32Array(3 * data.length).map((_, i) => {',
          '    const start = (Math.floor(i / data.length) * palette.length) / 3;',
          '    return (palette[start + data[i % data.length]] ?? 0) / 65535;',
          '  }),',
          '});',
        ],
        lines: [...OPEN_TIFF, "const palette = await tiff.fileDirectory.loadValue('ColorMap');", ...options],
        input: `coloured(${colorsOf('tile')}, palette)`,
      };
    case 'stretch':
      return {
        names: ['DataLoader', 'rasterFromGeoTiff', 'Scaler', 'unstack'],
        helpers: [
          '// Infinities, as decibels may have, count as missing.',
          'const finite = (tile) => ({ ...tile, data: tile.data.map((x) => (Number.isFinite(x) ? x : NaN)) });',
        ],
        lines: [
          ...OPEN_TIFF,
          ...options,
          "const eachOnce = new TileDataset([{ image }], gridWindows(image, { size: 512, edge: 'clip' }), options);",
          `const stretch = new Scaler(${literal(colorMapping.stretch, 90)});`,
          `await stretch.fit(new DataLoader(eachOnce), { select: (batch) => finite(${colorsOf('batch.image')}) });`,
        ],
        input: `unstack(stretch.transform(finite(${colorsOf('tile')})))[0]`,
      };
  }
}

export function tilesCode({ grid, blend }: TileSettings, colorMapping: ColorMapping): string {
  const { names, helpers = [], lines, input } = opening(colorMapping);
  const isPhoto = colorMapping.kind === 'photo';
  const isGrey = !isPhoto && colorMapping.kind !== 'palette' && colorMapping.options.bands!.length < 3;
  const side = `${grid.size}, ${grid.size}`;
  return moduleOf({
    imports: {
      ...(!isPhoto && { geotiff: ['fromBlob'] }),
      tensorprep: ['init', 'gridWindows', ...names, 'Stitcher', 'TileDataset'],
    },
    setUp: ['await init();', ...(colorMapping.hasAlpha ? OPAQUE : []), ...helpers],
    inputs: {
      file: isPhoto ? 'a photo, as a File or a canvas' : 'this GeoTIFF, as a File',
      model: `a function from [${isGrey ? 1 : 3}, ${side}] to [1, ${side}]; the page's finds edges`,
    },
    body: [
      ...lines,
      '',
      `const windows = gridWindows(image, ${literal(grid)});`,
      'const tiles = new TileDataset([{ image }], windows, options);',
      `const stitcher = new Stitcher(image, { channels: 1, blend: '${blend}' });`,
      'for (const [index, window] of windows.entries()) {',
      '  const { image: tile } = await tiles.get(index);',
      `  stitcher.add(window, await model(${input}));`,
      '}',
      'return stitcher.result();',
    ],
  });
}
