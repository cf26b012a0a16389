import { Preprocessor, init } from 'tensorprep';
import { equal } from '../../support/check.mjs';
import { withStub } from '../../support/elements.mjs';
import { AS_READ, noiseFrame } from '../../support/frames.mjs';
import { NUMBER_FAULTS, growMemory } from '../../support/number-faults.mjs';

await init();

export const tests = {
  ...NUMBER_FAULTS,

  async 'the wasm memory may grow while a copy is pending'() {
    const { frame, rgb } = noiseFrame('I420', 38, 22);
    const growing = (copyTo) =>
      function (...args) {
        const pending = copyTo.apply(this, args);
        growMemory();
        return pending;
      };
    await withStub(VideoFrame.prototype, 'copyTo', growing, async () => {
      equal((await new Preprocessor(AS_READ).run(frame)).data, rgb.data);
    });
    frame.close();
  },
};
