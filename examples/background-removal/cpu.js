import { init, liveFrames, mapToSource, maskToImageData, Preprocessor } from 'tensorprep';
import { loadOnCpu, spec } from './model.js';

onmessage = async ({ data: { frames, canvas } }) => {
  const [segment] = await Promise.all([loadOnCpu(), init()]);
  const [prep, context] = [new Preprocessor(spec), canvas.getContext('2d')];
  for await (const frame of liveFrames(frames)) {
    const input = await prep.run(frame);
    const matte = maskToImageData(mapToSource(input.mapping, await segment(input)));
    Object.assign(canvas, input.mapping.source);
    context.putImageData(matte, 0, 0);
    context.globalCompositeOperation = 'source-in';
    context.drawImage(frame, 0, 0);
  }
};
