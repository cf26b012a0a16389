import { transfer } from 'comlink';
import { Section, program, worker, type Part } from '../page.js';
import type { Preset } from '../worker/live.js';

const section = new Section('live');
const preset = () => section.field('preset').value as Preset;
const onGpu = () => section.field('processor').value === 'gpu';
let times: number[] = [];

void worker.live.whyNoGpu().then((reason) => {
  section.root.querySelector<HTMLInputElement>('[value=gpu]')!.disabled = Boolean(reason);
  section.write('gpu-note', reason);
});

export const live: Part = {
  code: () =>
    onGpu()
      ? program(
          'presets',
          "import { GpuPreprocessor } from 'tensorprep/webgpu';",
          `const prep = await GpuPreprocessor.create(presets.${preset()}, { device });`,
          'const { buffer, type, dims } = await prep.run(video);',
        )
      : program(
          'Preprocessor, presets',
          `const prep = new Preprocessor(presets.${preset()});`,
          'const { type, data, dims } = await prep.run(video);',
        ),

  async refresh() {
    times = [];
  },

  async frame(frame) {
    section.draw('source', frame);
    section.write('source-caption', `Source: ${frame.displayWidth} × ${frame.displayHeight} ${frame.format ?? ''}`);
    const { picture, dims, moments, ms, difference } = await worker.live.run(
      transfer(frame, [frame]),
      preset(),
      onGpu(),
    );
    section.draw('tensor', picture);
    if (picture instanceof ImageBitmap) picture.close();
    section.write('tensor-caption', `Tensor: float32 [${dims.join(', ')}]`);
    for (const [i, cell] of section.element('moments').querySelectorAll('td').entries())
      cell.textContent = moments[i].toFixed(3);
    times = [...times.slice(-29), ms];
    section.write('ms', times.toSorted((a, b) => a - b)[times.length >> 1].toFixed(1));
    section.write(
      'difference',
      difference === undefined ? '' : `Largest difference from the CPU: ${difference.toFixed(3)}`,
    );
  },
};
