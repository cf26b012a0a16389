import { camera } from '../page/camera.js';
import { framesOf } from '../page/feed.js';
import { shapeOf } from '../page/format.js';
import { Part } from '../page/part.js';
import { callWorker } from '../page/worker.js';
import { cpuCode, gpuCode } from '../snippets/frames.js';
import type { PreparedFrame, Preset } from '../worker/live.js';

interface Settings {
  preset: Preset;
  processor: 'cpu' | 'gpu';
  quality: ImageSmoothingQuality;
  /** Why WebGPU cannot be used, or ''. */
  noGpu: string;
}

export const live = new Part<Settings, PreparedFrame & { feed: string }>({
  name: 'live',
  usesCamera: true,
  settings: { preset: 'imagenet', processor: 'cpu', quality: 'low', noGpu: 'Looking for a GPU…' },

  async run({ preset, processor, quality }, { signal, show }) {
    const { feed } = camera;
    let times: number[] = [];
    let previous: PreparedFrame | undefined;
    for await (const frame of framesOf(feed, signal)) {
      const prepared = await callWorker('prepareFrame', { frame, preset, quality, onGpu: processor === 'gpu' }, signal);
      signal.throwIfAborted();
      times = [...times.slice(-29), prepared.ms];
      show({ ...prepared, feed: feed.name, ms: times.toSorted((a, b) => a - b)[times.length >> 1] });
      if (previous?.picture instanceof ImageBitmap) previous.picture.close();
      previous = prepared;
    }
  },

  code: ({ preset, processor }) => (processor === 'gpu' ? gpuCode(preset) : cpuCode(preset)),

  drawControls(section, { settings: { noGpu } }) {
    section.element<HTMLInputElement>('gpu').disabled = Boolean(noGpu);
    section.write('gpu-note', noGpu);
  },

  drawResult(section, { feed, source, format, picture, dims, moments, ms, canvas, fromCpu }) {
    section.paint('source', source);
    section.write('source-caption', `The ${feed}: ${source.width} × ${source.height} ${format ?? ''}`);
    section.paint('tensor', picture);
    section.write('tensor-caption', `Tensor: ${shapeOf({ dims })}`);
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
