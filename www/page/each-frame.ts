// The run of a part that works on every live frame.
import type { StepInput, StepName, StepOutput } from '../worker/each-frame.js';
import { camera } from './camera.js';
import { framesOf, type Feed } from './feed.js';
import type { PartDefinition } from './part.js';
import { callWorker } from './worker.js';

export type FrameResult<Name extends StepName> = StepOutput<Name> & { feed: Feed['name'] };

/**
 * Has the worker do `step` on the newest frame, again and again. Each frame is finished and shown with the settings
 * that it began with, so a slider that never rests still draws.
 */
export function eachFrame<Settings extends object, Name extends StepName>(
  step: Name,
  inputOf: (settings: Settings, feed: Feed['name']) => StepInput<Name>,
): Pick<PartDefinition<Settings, FrameResult<Name>>, 'usesCamera' | 'followsSettings' | 'run'> {
  return {
    usesCamera: true,
    followsSettings: true,
    async run(settings, { signal, show, follow }) {
      const { feed } = camera;
      const first = { step, frames: framesOf(feed, signal), input: inputOf(settings, feed.name) };
      await callWorker('stepEachFrame', first, signal, async (output) => {
        show({ ...(output as StepOutput<Name>), feed: feed.name });
        // A page that is hidden or busy asks for no more.
        await new Promise(requestAnimationFrame);
        return inputOf(follow(), feed.name);
      });
    },
  };
}
