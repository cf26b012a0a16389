import { init, liveFrames, mapToSource, maskToImageData, Preprocessor } from 'tensorprep';
import { loadOnCpu, spec } from './model.js';

onmessage = async ({ data: { frames, canvas } }) => {
  const [segment] = await Promise.all([loadOnCpu(), init()]);
  const [prep, context] = [new Preprocessor(spec), canvas.getContext('2d')];
  for await (const frame of liveFrames(frames)) {
    const input = await prep.run(frame);
    const matte = await createImageBitmap(maskToImageData(mapToSource(input.mapping, await segment(input))));
    Object.assign(canvas, input.mapping.source);
    context.drawImage(frame, 0, 0); // First, because WebKit draws a frame with no regard to the composite operation.
    context.globalCompositeOperation = 'destination-in';
    context.drawImage(matte, 0, 0);
    matte.close();
  }
};
