import { Preprocessor, mapToSource, toImageData, toSource, type Tensor } from 'tensorprep';
import { UNIT_RANGE, pictureOf } from './pictures.js';
import { redMinusBlue } from './mock-models.js';

export interface RegionSettings {
  /** The side of the tensor. */
  side: number;
  /** The region's corners in the frame, clockwise from its top left. */
  quad: number[];
  above: number;
}

export interface MaskedRegion {
  source: ImageData;
  region: ImageData;
  dims: number[];
  /** The tensor's corners, brought back to the frame. */
  corners: number[];
  /** At the frame's size, and clear where the mask is 0. */
  mask: ImageData;
}

export async function maskRegion(input: RegionSettings & { frame: VideoFrame }): Promise<MaskedRegion> {
  const { frame, side, quad, above } = input;
  const prep = new Preprocessor({ resize: { width: side, height: side }, normalize: {} });
  const region = await prep.runRegions(frame, [{ quad }]);
  const [mapping] = region.mappings;
  return {
    source: await pictureOf(frame),
    region: toImageData(region, UNIT_RANGE),
    dims: region.dims,
    corners: [...toSource(mapping, [0, 0, side, 0, side, side, 0, side], { clip: false })],
    mask: overlay(mapToSource(mapping, redMinusBlue(region), { reduce: { above } })),
  };
}

function overlay({ data, dims: [height, width] }: Tensor<'uint8'>): ImageData {
  const picture = new ImageData(width, height);
  const pixels = new Uint32Array(picture.data.buffer);
  const [magenta] = new Uint32Array(Uint8Array.of(255, 0, 200, 255).buffer);
  for (let i = 0; i < data.length; i++) if (data[i]) pixels[i] = magenta;
  return picture;
}
