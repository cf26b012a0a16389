import { camera } from '../page/camera.js';
import { framesOf } from '../page/feed.js';
import { literal, rounded } from '../page/format.js';
import { Part } from '../page/part.js';
import { callWorker } from '../page/worker.js';
import { normaliseCode } from '../snippets/frames.js';
import type { Mode, NormalisedFrame } from '../worker/normalise.js';

/** Fills an SVG of 1 by 1, which has a path for each channel. */
function drawHistograms(svg: SVGElement, channels: number[][]): void {
  const tallest = Math.max(...channels.flat());
  svg.querySelectorAll('path').forEach((path, channel) => {
    const counts = channels[channel];
    const points = counts.map((count, bin) => `${(bin + 0.5) / counts.length} ${1 - (0.95 * count) / tallest}`);
    path.setAttribute('d', `M0 1 ${points.join(' ')} 1 1`);
  });
}

export const normalise = new Part<{ mode: Mode }, NormalisedFrame & { feed: string; frames: number }>({
  name: 'normalise',
  usesCamera: true,
  settings: { mode: 'constants' },
  buttons: { forget: (part) => part.restart() },

  async run({ mode }, { signal, show }) {
    const { feed } = camera;
    let latest: NormalisedFrame | undefined;
    let frames = 0;
    for await (const frame of framesOf(feed, signal)) {
      latest = await callWorker('normaliseFrame', { frame, mode, learnt: latest?.learnt }, signal);
      show({ ...latest, feed: feed.name, frames: ++frames });
    }
  },

  code: ({ mode }) => normaliseCode(mode),

  drawControls(section, { settings: { mode } }) {
    section.control('forget').disabled = mode === 'constants' || mode === 'instance';
  },

  drawResult(section, { before, after, state, learnt, feed, frames }) {
    for (const [id, { picture, histograms }] of Object.entries({ before, after })) {
      section.paint(id, picture);
      drawHistograms(section.element<SVGElement>(`${id}-histogram`), histograms);
    }
    section.write('state-caption', learnt ? `State, after frame ${frames} of the ${feed}` : 'State');
    section.write('state', state ? literal(rounded(state), 54) : 'None: each frame brings its own.');
  },
});
