import { Preprocessor, findShapes, mapToSource, maskToImageData, toImageData, toSource, type Shape } from 'tensorprep';
import { UNIT_RANGE, pictureOf } from './pictures.js';
import { redMinusBlue } from './mock-models.js';

/** A turned square, which fits any size of frame. */
interface Square {
  /** Its centre, in hundredths of the frame's width and height. */
  x: number;
  y: number;
  /** In hundredths of the frame's shorter side. */
  size: number;
  /** In degrees, clockwise. */
  angle: number;
}

/** What the library is asked. The code that the page shows is written from this. */
export interface Search {
  /** The side of the tensor. */
  side: number;
  /** The region's corners in the frame, clockwise from its top left. */
  quad: number[];
  above: number;
  minArea: number;
}

interface SearchedRegion {
  search: Search;
  source: ImageData;
  region: ImageData;
  dims: number[];
  /** The tensor's corners, brought back to the frame. */
  corners: number[];
  /** At the frame's size, and clear where the mask is 0. */
  mask: ImageData;
  /** Those of the mask, in the frame's pixels. */
  shapes: Shape[];
}

const [SIDE, MIN_AREA] = [224, 100];
const MAGENTA = [255, 0, 200];

export async function searchRegion(frame: VideoFrame, input: Square & { above: number }): Promise<SearchedRegion> {
  const source = await pictureOf(frame);
  const [quad, { above }] = [cornersOf(input, source), input];
  const prep = new Preprocessor({ resize: { width: SIDE, height: SIDE }, normalize: {} });
  const region = await prep.runRegions(frame, [{ quad }]);
  const [mapping] = region.mappings;
  const mask = mapToSource(mapping, redMinusBlue(region), { reduce: { above } });
  return {
    search: { side: SIDE, quad, above, minArea: MIN_AREA },
    source,
    region: toImageData(region, UNIT_RANGE),
    dims: region.dims,
    corners: [...toSource(mapping, [0, 0, SIDE, 0, SIDE, SIDE, 0, SIDE], { clip: false })],
    mask: maskToImageData(mask, { color: MAGENTA }),
    shapes: findShapes(mask, { minArea: MIN_AREA }),
  };
}

/** To a tenth of a pixel. */
function cornersOf({ x, y, size, angle }: Square, { width, height }: ImageData): number[] {
  const radius = (Math.min(width, height) * size) / 100 / Math.SQRT2;
  return [225, 315, 45, 135]
    .map((corner) => ((corner + angle) * Math.PI) / 180)
    .flatMap((turn) => [(width * x) / 100 + radius * Math.cos(turn), (height * y) / 100 + radius * Math.sin(turn)])
    .map((position) => Number(position.toFixed(1)));
}
