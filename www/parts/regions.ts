import { camera } from '../page/camera.js';
import { framesOf } from '../page/feed.js';
import { shapeOf } from '../page/format.js';
import { Part } from '../page/part.js';
import { callWorker } from '../page/worker.js';
import { regionCode } from '../snippets/frames.js';
import type { MaskedRegion, RegionSettings } from '../worker/regions.js';

interface Settings {
  /** In degrees, clockwise. */
  angle: string;
  /** In hundredths of the frame's shorter side. */
  size: string;
  above: string;
}

/** The corners of a rotated square in the middle of the frame, to a tenth of a pixel. */
function quadIn({ displayWidth: width, displayHeight: height }: VideoFrame, { angle, size }: Settings): number[] {
  const radius = (Math.min(width, height) * Number(size)) / 100 / Math.SQRT2;
  return [225, 315, 45, 135]
    .map((corner) => ((corner + Number(angle)) * Math.PI) / 180)
    .flatMap((turn) => [width / 2 + radius * Math.cos(turn), height / 2 + radius * Math.sin(turn)])
    .map((position) => Number(position.toFixed(1)));
}

export const regions = new Part<Settings, MaskedRegion & { asked: RegionSettings }>({
  name: 'regions',
  usesCamera: true,
  settings: { angle: '20', size: '70', above: '0.3' },

  async run(settings, { signal, show }) {
    for await (const frame of framesOf(camera.feed, signal)) {
      const asked = { side: 224, quad: quadIn(frame, settings), above: Number(settings.above) };
      show({ ...(await callWorker('maskRegion', { frame, ...asked }, signal)), asked });
    }
  },

  code: (_, { asked }) => regionCode(asked),

  drawControls(section, { settings: { angle, size, above } }) {
    section.write('angle', `${angle}°`);
    section.write('size', `${size}%`);
    section.write('above', Number(above).toFixed(2));
  },

  drawResult(section, { source, region, dims, corners, mask }) {
    section.paint('source', source);
    section.paint('mask', mask);
    section.trace('outline', source, `M${corners.join(' ')}Z`);
    section.write('mask-caption', `The mask, back on the frame: uint8 [${mask.height}, ${mask.width}]`);
    section.paint('region', region);
    section.write('region-caption', `The region: ${shapeOf({ dims })}`);
  },
});
