// Pictures of what a vision-language model gets: tiles, or a list of patches.
import { Scaler, toImageData, toSource, type Mapping, type Size, type Source } from 'tensorprep';
import type { HuggingFaceProcessor, ProcessorResult } from 'tensorprep/transformers';
import { UNIT_RANGE, pictureOf } from './pictures.js';

export interface View {
  /** Each tensor of the result. One of a few numbers has its `values`. */
  outputs: { name: string; type: string; dims: number[]; values?: number[] }[];
  /** In rows, as they lie in the photo. */
  tiles?: ImageData[][];
  /** A row for each patch. */
  patches?: ImageData;
  /** How many tiles or patches there are, of which the first are drawn. */
  count?: number;
  /** The photo, and where in it the columns and the rows of patches meet. */
  grid?: { photo: ImageData; xs: number[]; ys: number[] };
}

type Inputs = ProcessorResult['inputs'];

const [TILES_DRAWN, PATCHES_DRAWN] = [64, 4096];

export async function viewOf(processor: HuggingFaceProcessor, photo: Source, size: Size): Promise<View> {
  const { inputs, mappings } = await processor.run(photo);
  const outputs = Object.entries(inputs).map(([name, { type, dims, data }]) => {
    return { name, type, dims, values: data.length <= 8 ? Array.from(data as ArrayLike<number>, Number) : undefined };
  });
  const counts = patchGrid(inputs);
  if (!counts) {
    const { count, tiles } = tilesOf(inputs);
    const lengths = count > 1 ? await rowLengths(processor, size) : [1];
    return { outputs, count, tiles: lengths.map((length) => tiles.splice(0, length)) };
  }
  const { data, dims } = inputs.pixel_values;
  // Some classes keep a patch's channels, rows and columns as axes.
  const width = dims.length === 4 ? dims[1] * dims[2] * dims[3] : dims[dims.length - 1];
  const count = data.length / width;
  const [patches] = picturesOf(inputs, 1, [1, Math.min(count, PATCHES_DRAWN), width]);
  return { outputs, count, patches, grid: mappings && (await gridOver(photo, mappings[0], counts)) };
}

function tilesOf(inputs: Inputs): { count: number; tiles: ImageData[] } {
  const { dims } = inputs.pixel_values;
  const count = dims.slice(0, -3).reduce((product, length) => product * length, 1);
  return { count, tiles: picturesOf(inputs, Math.min(count, TILES_DRAWN), dims.slice(-3)) };
}

/**
 * How many tiles each row has. Few classes report that, so it is measured on a picture that brightens downwards, in
 * which the tiles of one row are equally bright. Padding is darker than any of it, and a thumbnail gets its own row.
 */
async function rowLengths(processor: HuggingFaceProcessor, { width, height }: Size): Promise<number[]> {
  const data = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) data.fill(128 + (127 * y) / height, y * width, (y + 1) * width);
  const { tiles } = tilesOf((await processor.run({ data, width, height, format: 'gray' })).inputs);
  const levels = tiles.map((tile) => {
    const middle = 4 * tile.width * (tile.height >> 1);
    return Math.max(...tile.data.subarray(middle, middle + 4 * tile.width).filter((_, i) => i % 4 === 0));
  });
  const starts = [...levels.keys()].filter((i) => i === 0 || Math.abs(levels[i] - levels[i - 1]) > 1);
  return starts.map((start, row) => (starts[row + 1] ?? levels.length) - start);
}

/** The columns and rows of patches, from whichever tensor this class reports them in. */
function patchGrid(inputs: Inputs): Size | undefined {
  const numbers = ({ data }: Inputs[string]) => Array.from(data as ArrayLike<number>, Number);
  const gridTensor = inputs.image_grid_thw ?? inputs.image_grid_hw ?? inputs.spatial_shapes;
  if (gridTensor) {
    const [height, width] = numbers(gridTensor).slice(-2);
    return { width, height };
  }
  if (!inputs.image_position_ids) return undefined;
  // The column and the row of each patch, and then -1.
  const [column, row] = numbers(inputs.image_position_ids)
    .filter((position) => position >= 0)
    .slice(-2);
  return { width: column + 1, height: row + 1 };
}

async function gridOver(source: Source, mapping: Mapping, counts: Size): Promise<View['grid']> {
  const photo = await pictureOf(source, { longestEdge: 720 });
  const lines = (side: keyof Size, axis: number) =>
    Array.from({ length: counts[side] + 1 }, (_, index) => {
      const at = (index * mapping.size[side]) / counts[side];
      return (toSource(mapping, [at, at])[axis] * photo[side]) / mapping.source[side];
    });
  return { photo, xs: lines('width', 0), ys: lines('height', 1) };
}

/**
 * The start of `pixel_values`, as `count` pictures of `[C, H, W]`. Each class normalises in its own way, so the lowest
 * value is drawn as black, and the highest as white.
 */
function picturesOf(inputs: Inputs, count: number, dims: number[]): ImageData[] {
  const data = inputs.pixel_values.data as Float32Array;
  const flat = (values: Float32Array) => ({ data: values, dims: [1, 1, values.length] });
  const scaler = new Scaler({ normtype: 'minmax', axes: [0, 2] }).partialFit(flat(data));
  const length = dims[0] * dims[1] * dims[2];
  return Array.from({ length: count }, (_, index) => {
    const scaled = scaler.transform(flat(data.subarray(index * length, (index + 1) * length)));
    return toImageData({ ...scaled, dims }, UNIT_RANGE);
  });
}
