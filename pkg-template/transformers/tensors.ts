// Putting a processor's tensors together.
import type { Mapping } from '../frames/mapping.js';
import type { OutputType, Spec } from '../frames/spec.js';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { allocate, type DType, type TensorResult } from '../runtime/tensor.js';
import { isSame, type Image } from './image.js';

/** One picture of a tensor or, with `tile`, the tiles that it is cut into. */
export interface Piece {
  image: Image;
  spec: Spec;
  tile?: Size;
}

export interface Stack {
  /** `[groups, room, C, H, W]`. What a group leaves of its room is 0. */
  tensor: TensorResult<OutputType>;
  /** The pictures or tiles in each group. */
  counts: number[];
  /** One for each piece, if all have one. */
  mappings?: Mapping[];
}

/** Stacks groups of pieces. The room for each is that of the largest, unless it is given. */
export async function stack(given: Piece[][], room?: number): Promise<Stack> {
  const groups = paddedToBatch(given);
  const sizes = new Map(groups.flat().map((piece) => [piece, piece.image.placed(piece.spec).size]));
  const [first] = sizes.keys();
  const size = first.tile ?? sizes.get(first)!;
  for (const [{ image, tile }, own] of sizes) checkSameSize(image, tile ?? own, first.image, size);

  const countOf = (piece: Piece) => area(sizes.get(piece)!) / area(size);
  const counts = groups.map((pieces) => sum(pieces.map(countOf)));
  const channels = first.spec.color === 'gray' ? 1 : 3;
  const dims = [groups.length, room ?? largest(counts), channels, size.height, size.width];
  const tensor = allocate(first.spec.dtype ?? 'float32', dims);
  for (const [group, pieces] of groups.entries()) {
    let index = group * dims[1];
    for (const piece of pieces) {
      const patching = countOf(piece) > 1 ? { size } : undefined;
      await piece.image.store(piece.spec, tensor, index * channels * area(size), patching);
      index += countOf(piece);
    }
  }
  return { tensor, counts, mappings: mappingsOf(groups.flat()) };
}

/** Stacks pieces as `[N, C, H, W]`. */
export async function stackFlat(pieces: Piece[]): Promise<Omit<Stack, 'counts'>> {
  const { tensor, mappings } = await stack([pieces]);
  return { tensor: { ...tensor, dims: tensor.dims.slice(1) }, mappings };
}

export function mappingsOf(pieces: Piece[]): Mapping[] | undefined {
  const mappings = pieces.flatMap(({ image, spec, tile }) => (!tile && image.mappingAfter(spec)) || []);
  return mappings.length === pieces.length ? mappings : undefined;
}

/** Replaces padding to the batch by padding to its size. */
function paddedToBatch(groups: Piece[][]): Piece[][] {
  const { pad } = groups.flat()[0].spec;
  if (!pad || !('to' in pad) || pad.to !== 'batch') return groups;
  const sizes = groups.flat().map(({ image, spec }) => image.placed(spec).size);
  const size = { width: largest(sizes.map(({ width }) => width)), height: largest(sizes.map(({ height }) => height)) };
  return groups.map((pieces) =>
    pieces.map((piece) => ({ ...piece, spec: { ...piece.spec, pad: { ...pad, to: undefined, ...size } } })),
  );
}

export function checkSameSize(image: Image, size: Size, first: Image, firstSize: Size): void {
  if (isSame(size, firstSize)) return;
  const [own, other] = [size, firstSize].map(({ width, height }) => `${width}x${height}`);
  const message = `${image.name} becomes ${own}, but ${first.name} becomes ${other}`;
  throw new TensorprepError('invalid-argument', `${message}, and this processor does not pad them to one size`);
}

/** Refuses, as Python does, to stack lists of different lengths that the config says not to pad. */
export function checkSameCounts(counts: number[]): void {
  if (counts.every((count) => count === counts[0])) return;
  const message = `the pictures give ${counts[0]} and ${counts.find((count) => count !== counts[0])} tiles or patches`;
  throw new TensorprepError('invalid-argument', `${message}, and do_pad is off; pass them one at a time`);
}

type Nested = number | readonly Nested[];

/** A number, or lists of them in any depth, as a tensor. */
export function tensorOf(values: Nested, type: 'int64' | 'float32' = 'int64'): TensorResult<DType> {
  const dims = [];
  for (let level = values; typeof level === 'object'; level = level[0]) dims.push(level.length);
  const numbers = ([values] as unknown[]).flat(dims.length) as number[];
  return { type, dims, data: type === 'int64' ? BigInt64Array.from(numbers, BigInt) : Float32Array.from(numbers) };
}

/** `[N, 2]`, with each height before its width. */
export function sizesTensor(sizes: Size[], type?: 'float32'): TensorResult<DType> {
  return tensorOf(
    sizes.map(({ width, height }) => [height, width]),
    type,
  );
}

/** `[counts.length, room, ...inner]`, where the first `counts[i]` items of row `i` are ones. */
export function leadingOnes(
  type: 'int64' | 'int32' | 'bool',
  counts: number[],
  room: number,
  inner: number[] = [],
): TensorResult<DType> {
  const mask = allocate(type, [counts.length, room, ...inner]);
  const item = mask.data.length / (counts.length * room);
  for (const [row, count] of counts.entries()) {
    mask.data.fill((type === 'int64' ? 1n : 1) as never, row * room * item, (row * room + count) * item);
  }
  return mask;
}

export const area = ({ width, height }: Size): number => width * height;
export const longer = ({ width, height }: Size): number => Math.max(width, height);
export const shorter = ({ width, height }: Size): number => Math.min(width, height);
export const square = (side: number): Size => ({ width: side, height: side });
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const largest = (values: number[]): number => values.reduce((most, value) => Math.max(most, value), 0);

/** Applies `change` to both sides. */
export function eachSide({ width, height }: Size, change: (side: number) => number): Size {
  return { width: change(width), height: change(height) };
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
