// Stacks images into a processor's tensors, and makes the masks and size tensors that go with them.
import type { Mapping } from '../outputs/mapping.js';
import type { OutputType, Spec } from '../frames/spec.js';
import { TensorprepError } from '../runtime/error.js';
import type { Size } from '../runtime/geometry.js';
import { allocate, type DType, type TensorResult } from '../runtime/tensor.js';
import { isSameSize, type LazyImage } from './image.js';

/** One image and the spec to apply to it. With `tile`, the result is cut into tiles of that size. */
export interface StackItem {
  image: LazyImage;
  spec: Spec;
  tile?: Size;
}

export interface Stack {
  /** `[groups, capacity, C, H, W]`. A group with fewer images is padded with zeros. */
  tensor: TensorResult<OutputType>;
  /** The pictures or tiles in each group. */
  counts: number[];
  /** One for each item, if all have one. */
  mappings?: Mapping[];
}

/** Stacks groups of items. `capacity` is the length of axis 1, and defaults to that of the largest group. */
export async function stack(given: StackItem[][], capacity?: number): Promise<Stack> {
  const groups = resolveBatchPadding(given);
  const sizes = new Map(groups.flat().map((item) => [item, item.image.mappingFor(item.spec).size]));
  const [first] = sizes.keys();
  const size = first.tile ?? sizes.get(first)!;
  for (const [{ image, tile }, actual] of sizes) checkSameSize(image, tile ?? actual, first.image, size);

  const countOf = (item: StackItem) => area(sizes.get(item)!) / area(size);
  const counts = groups.map((items) => sum(items.map(countOf)));
  const channels = first.spec.color === 'gray' ? 1 : 3;
  const dims = [groups.length, capacity ?? largest(counts), channels, size.height, size.width];
  const tensor = allocate(first.spec.dtype ?? 'float32', dims);
  for (const [group, items] of groups.entries()) {
    let index = group * dims[1];
    for (const item of items) {
      const patching = countOf(item) > 1 ? { size } : undefined;
      await item.image.writeTo(item.spec, tensor, index * channels * area(size), patching);
      index += countOf(item);
    }
  }
  return { tensor, counts, mappings: mappingsOf(groups.flat()) };
}

/** Stacks items as `[N, C, H, W]`. */
export async function stackFlat(items: StackItem[]): Promise<Omit<Stack, 'counts'>> {
  const { tensor, mappings } = await stack([items]);
  return { tensor: { ...tensor, dims: tensor.dims.slice(1) }, mappings };
}

export function mappingsOf(items: StackItem[]): Mapping[] | undefined {
  const mappings = items.flatMap(({ image, spec, tile }) => (!tile && image.mappingAfter(spec)) || []);
  return mappings.length === items.length ? mappings : undefined;
}

/** Replaces `pad: { to: 'batch' }` by padding to the largest width and height in the batch. */
function resolveBatchPadding(groups: StackItem[][]): StackItem[][] {
  const { pad } = groups.flat()[0].spec;
  if (!pad || !('to' in pad) || pad.to !== 'batch') return groups;
  const sizes = groups.flat().map(({ image, spec }) => image.mappingFor(spec).size);
  const size = { width: largest(sizes.map(({ width }) => width)), height: largest(sizes.map(({ height }) => height)) };
  return groups.map((items) =>
    items.map((item) => ({ ...item, spec: { ...item.spec, pad: { ...pad, to: undefined, ...size } } })),
  );
}

export function checkSameSize(image: LazyImage, size: Size, first: LazyImage, firstSize: Size): void {
  if (isSameSize(size, firstSize)) return;
  const [actual, other] = [size, firstSize].map(({ width, height }) => `${width}x${height}`);
  const message = `${image.name} becomes ${actual}, but ${first.name} becomes ${other}`;
  throw new TensorprepError('invalid-argument', `${message}, and this processor does not pad them to one size`);
}

/** Refuses, as Python does, to stack lists of different lengths that the config says not to pad. */
export function checkSameCounts(counts: number[]): void {
  if (counts.every((count) => count === counts[0])) return;
  const message = `the pictures give ${counts[0]} and ${counts.find((count) => count !== counts[0])} tiles or patches`;
  throw new TensorprepError('invalid-argument', `${message}, and do_pad is off; pass them one at a time`);
}

type Nested = number | readonly Nested[];

/** A number, or a nested list of numbers, as a tensor. */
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

/** A mask of `[counts.length, capacity, ...inner]`, in which the first `counts[i]` entries of row `i` are ones. */
export function paddingMask(
  type: 'int64' | 'int32' | 'bool',
  counts: number[],
  capacity: number,
  inner: number[] = [],
): TensorResult<DType> {
  const mask = allocate(type, [counts.length, capacity, ...inner]);
  const itemLength = mask.data.length / (counts.length * capacity);
  for (const [row, count] of counts.entries()) {
    mask.data.fill(
      (type === 'int64' ? 1n : 1) as never,
      row * capacity * itemLength,
      (row * capacity + count) * itemLength,
    );
  }
  return mask;
}

export const area = ({ width, height }: Size): number => width * height;
export const longerSide = ({ width, height }: Size): number => Math.max(width, height);
export const shorterSide = ({ width, height }: Size): number => Math.min(width, height);
export const square = (side: number): Size => ({ width: side, height: side });
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
export const largest = (values: number[]): number => values.reduce((max, value) => Math.max(max, value), 0);

/** Applies `change` to both sides. */
export function mapSides({ width, height }: Size, change: (side: number) => number): Size {
  return { width: change(width), height: change(height) };
}
