import { eachFrame, type FrameResult } from '../page/each-frame.js';
import { shapeOf } from '../page/format.js';
import { Part } from '../page/part.js';
import { regionCode } from '../snippets/frames.js';

type Settings = Record<'x' | 'y' | 'size' | 'angle' | 'above', string>;

const polygons = (all: ArrayLike<number>[]) => all.map((points) => `M${Array.from(points).join(' ')}Z`).join('');

export const regions = new Part<Settings, FrameResult<'searchRegion'>>({
  name: 'regions',
  settings: { x: '50', y: '50', size: '70', angle: '20', above: '0.3' },

  ...eachFrame('searchRegion', ({ x, y, size, angle, above }: Settings) => ({
    x: Number(x),
    y: Number(y),
    size: Number(size),
    angle: Number(angle),
    above: Number(above),
  })),

  code: (_, { search }) => regionCode(search),

  drawControls(section, { settings: { angle, size, above } }) {
    section.write('angle', `${angle}°`);
    section.write('size', `${size}%`);
    section.write('above', Number(above).toFixed(2));
  },

  drawResult(section, { source, region, dims, corners, mask, shapes }) {
    section.paint('source', source);
    section.paint('mask', mask);
    section.trace('outline', source, polygons([corners]));
    section.trace('contours', source, polygons(shapes.map(({ contour }) => contour)));
    section.trace('quads', source, polygons(shapes.map(({ quad }) => quad)));
    section.write('mask-caption', `The mask, back on the frame: uint8 [${mask.height}, ${mask.width}]`);
    section.write('shape-count', String(shapes.length));
    section.paint('region', region);
    section.write('region-caption', `The region: ${shapeOf({ dims })}`);
  },
});
