import { transformers } from './peers.mjs';
import { imageData } from './scenes.mjs';

export async function run(name) {
  const source = imageData(1920, 1080);
  const normalize = { mean: [0.485, 0.456, 0.406], std: [0.229, 0.224, 0.225] };
  const spec = { resize: { shortestEdge: 256 }, crop: { width: 224, height: 224 }, normalize };
  const start = performance.now();
  if (name === 'tensorprep') {
    const { Preprocessor, init } = await import('tensorprep');
    await init();
    await new Preprocessor(spec).run(source);
  } else {
    const first = await transformers({ source, spec });
    await first();
  }
  return performance.now() - start;
}
