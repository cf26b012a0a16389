import { eachFrame, type FrameResult } from '../page/each-frame.js';
import { literal, rounded } from '../page/format.js';
import { Part } from '../page/part.js';
import { normaliseCode } from '../snippets/frames.js';
import type { Mode } from '../worker/normalise.js';

interface Settings {
  mode: Mode;
  /** When what was learnt was last forgotten. */
  since: number;
}

/** Fills an SVG of 1 by 1, which has a path for each channel. */
function drawHistograms(svg: SVGElement, channels: number[][]): void {
  const tallest = Math.max(...channels.flat());
  svg.querySelectorAll('path').forEach((path, channel) => {
    const counts = channels[channel];
    const points = counts.map((count, bin) => `${(bin + 0.5) / counts.length} ${1 - (0.95 * count) / tallest}`);
    path.setAttribute('d', `M0 1 ${points.join(' ')} 1 1`);
  });
}

export const normalise = new Part<Settings, FrameResult<'normaliseFrame'>>({
  name: 'normalise',
  settings: { mode: 'constants', since: 0 },
  buttons: { forget: (part) => part.change({ since: Date.now() }) },

  ...eachFrame('normaliseFrame', ({ mode, since }: Settings, feed) => ({ mode, lesson: `${feed} since ${since}` })),

  code: ({ mode }) => normaliseCode(mode),

  drawControls(section, { settings: { mode } }) {
    section.control('forget').disabled = mode === 'constants' || mode === 'instance';
  },

  drawResult(section, { before, after, state, feed, frames }) {
    for (const [id, { picture, histograms }] of Object.entries({ before, after })) {
      section.paint(id, picture);
      drawHistograms(section.element<SVGElement>(`${id}-histogram`), histograms);
    }
    section.write('state-caption', frames ? `State, after frame ${frames} of the ${feed}` : 'State');
    section.write('state', state ? literal(rounded(state), 54) : 'None: each frame brings its own.');
  },
});
