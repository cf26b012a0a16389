// Pictures of what a vision-language model gets: tiles, or a list of patches.
import { toImageData, toSource, type Mapping, type Size, type Source } from 'tensorprep';
import type { ProcessorResult } from 'tensorprep/transformers';
import { pictureOf } from './pictures.js';

export interface View {
  /** Each tensor of the result. One of a few numbers has its `values`. */
  outputs: { name: string; type: string; dims: number[]; values?: number[] }[];
  tiles?: ImageData[];
  /** A row for each patch. */
  patches?: ImageData;
  /** How many tiles or patches there are, of which the first are drawn. */
  count?: number;
  /** The photo, and where in it the columns and the rows of patches meet. */
  grid?: { photo: ImageData; xs: number[]; ys: number[] };
}

type Inputs = ProcessorResult['inputs'];

const [TILES_DRAWN, PATCHES_DRAWN] = [64, 4096];

export async function viewOf({ inputs, mappings }: ProcessorResult, photo: Source): Promise<View> {
  const outputs = Object.entries(inputs).map(([name, { type, dims, data }]) => {
    return { name, type, dims, values: data.length <= 8 ? Array.from(data as ArrayLike<number>, Number) : undefined };
  });
  const { dims } = inputs.pixel_values;
  const levels = minMaxScaled(inputs.pixel_values.data as Float32Array);
  const counts = patchGrid(inputs);
  if (!counts) {
    const [channels, height, width] = dims.slice(-3);
    const length = channels * height * width;
    const count = levels.length / length;
    const tile = (index: number) => pictureFrom(levels.subarray(index * length), channels, width, height);
    return { outputs, count, tiles: Array.from({ length: Math.min(count, TILES_DRAWN) }, (_, index) => tile(index)) };
  }
  // Some classes keep a patch's channels, rows and columns as axes.
  const width = dims.length === 4 ? dims[1] * dims[2] * dims[3] : dims[dims.length - 1];
  const count = levels.length / width;
  const patches = pictureFrom(levels, 1, width, Math.min(count, PATCHES_DRAWN));
  return { outputs, count, patches, grid: mappings && (await gridOver(photo, mappings[0], counts)) };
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

/** Each class normalises in its own way, so the lowest value is drawn as black, and the highest as white. */
function minMaxScaled(values: Float32Array): Uint8Array {
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    low = Math.min(low, values[i]);
    high = Math.max(high, values[i]);
  }
  const levels = new Uint8Array(values.length);
  for (let i = 0; i < values.length; i++) levels[i] = Math.round((255 * (values[i] - low)) / (high - low));
  return levels;
}

function pictureFrom(levels: Uint8Array, channels: number, width: number, height: number): ImageData {
  const data = levels.subarray(0, channels * height * width);
  return toImageData({ data, dims: [channels, height, width] });
}
