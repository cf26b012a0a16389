import { eachFrame, type FrameResult } from '../page/each-frame.js';
import { shapeOf } from '../page/format.js';
import { Part } from '../page/part.js';
import { cpuCode, gpuCode } from '../snippets/frames.js';
import type { Preset } from '../worker/live.js';

interface Settings {
  preset: Preset;
  processor: 'cpu' | 'gpu';
  quality: ImageSmoothingQuality;
  /** Why WebGPU cannot be used, or ''. */
  noGpu: string;
}

const isOnGpu = ({ processor, noGpu }: Settings) => processor === 'gpu' && !noGpu;

export const live = new Part<Settings, FrameResult<'prepareFrame'>>({
  name: 'live',
  settings: { preset: 'imagenet', processor: 'cpu', quality: 'low', noGpu: 'Looking for a GPU…' },

  ...eachFrame('prepareFrame', (settings: Settings) => ({ ...settings, onGpu: isOnGpu(settings) })),

  code: (settings) => (isOnGpu(settings) ? gpuCode : cpuCode)(settings.preset),

  drawControls(section, { settings: { noGpu } }) {
    section.element<HTMLInputElement>('gpu').disabled = Boolean(noGpu);
    section.write('gpu-note', noGpu);
  },

  drawResult(section, { feed, source, format, picture, dims, moments, ms, canvas, fromCpu }) {
    section.paint('source', source);
    section.write('source-caption', `The ${feed}: ${source.width} × ${source.height} ${format ?? ''}`);
    section.paint('tensor', picture);
    if (picture instanceof ImageBitmap) picture.close();
    section.write('tensor-caption', shapeOf({ dims }));
    section.paint('difference', canvas.picture);
    section.write('share', `${(100 * canvas.share).toFixed(1)}%`);
    section.write('largest', String(canvas.largest));
    section.write('ms', ms.toFixed(1));
    section.write('from-cpu', fromCpu === undefined ? '' : `Largest difference from the CPU: ${fromCpu.toFixed(3)}`);
    section
      .element('moments')
      .querySelectorAll('td')
      .forEach((cell, index) => (cell.textContent = moments[index].toFixed(3)));
  },
});

async function whyNoGpu(): Promise<string> {
  if (!navigator.gpu) return 'This browser has no WebGPU.';
  return (await navigator.gpu.requestAdapter()) ? '' : 'This browser found no GPU for WebGPU.';
}

void whyNoGpu().then((noGpu) => live.change(noGpu ? { noGpu, processor: 'cpu' } : { noGpu }));
