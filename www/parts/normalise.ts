import { transfer } from 'comlink';
import { Section, pretty, program, rounded, worker, type Part } from '../page.js';
import type { Mode } from '../worker/normalise.js';

const section = new Section('normalise');
const mode = () => section.field('mode').value as Mode;
section.element('reset').onclick = () => worker.normalise.reset();

const CODE: Record<Mode, [string, ...string[]]> = {
  constants: ['normalize', 'const normalised = normalize(tensor, presets.imagenet.normalize);'],
  instance: [
    'Scaler',
    "const scaler = new Scaler({ statistic: 'instance', axes: [2, 3] });",
    'const normalised = scaler.transform(tensor);',
  ],
  fitted: [
    'Scaler',
    'const scaler = new Scaler({ axes: [0, 2, 3] });',
    'const normalised = scaler.partialFit(tensor).transform(tensor);',
  ],
  batchNorm: [
    'BatchNorm2d',
    'const norm = new BatchNorm2d(3);',
    'const normalised = norm.forward(tensor, { training: true });',
  ],
};

function drawHistograms(id: string, channels: number[][]): void {
  const [width, height] = [600, 200];
  const context = section.draw(id, new ImageData(width, height));
  const tallest = Math.max(...channels.flat());
  context.lineWidth = 3;
  for (const [channel, counts] of channels.entries()) {
    context.strokeStyle = ['#e05252', '#2fa862', '#4a84ee'][channel];
    context.fillStyle = `${context.strokeStyle}33`;
    context.beginPath();
    context.moveTo(0, height);
    counts.forEach((count, bin) =>
      context.lineTo(((bin + 0.5) / counts.length) * width, height * (1 - (0.95 * count) / tallest)),
    );
    context.lineTo(width, height);
    context.fill();
    context.stroke();
  }
}

export const normalise: Part = {
  code() {
    const [name, ...lines] = CODE[mode()];
    const prep = 'const prep = new Preprocessor({ ...presets.imagenet, normalize: {} });';
    return program(`Preprocessor, presets, ${name}`, prep, 'const tensor = await prep.run(video);', ...lines);
  },

  async refresh() {
    section.element<HTMLButtonElement>('reset').disabled = mode() === 'constants' || mode() === 'instance';
  },

  async frame(frame) {
    const { state, ...stages } = await worker.normalise.run(transfer(frame, [frame]), mode());
    for (const [id, { picture, histograms }] of Object.entries(stages)) {
      section.draw(id, picture);
      drawHistograms(`${id}-histogram`, histograms);
    }
    section.write('state', state ? pretty(rounded(state), 32) : 'None: each frame brings its own.');
  },
};
