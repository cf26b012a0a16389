// The loop of the parts that work on every live frame.
import { liveFrames } from 'tensorprep';
import { prepareFrame } from './live.js';
import { normaliseFrame } from './normalise.js';
import { searchRegion } from './regions.js';
import type { Context } from './task.js';

const steps = { prepareFrame, searchRegion, normaliseFrame };

export type StepName = keyof typeof steps;
export type StepInput<Name extends StepName> = Parameters<(typeof steps)[Name]>[1];
export type StepOutput<Name extends StepName> = Awaited<ReturnType<(typeof steps)[Name]>>;

/** Reports the output for each frame, which the page answers with the input for the next. */
export async function stepEachFrame(
  { step, frames, input }: { step: StepName; frames: MessagePort; input: unknown },
  { signal, report }: Context<unknown>,
): Promise<void> {
  const perform = steps[step] as (frame: VideoFrame, input: unknown) => Promise<unknown>;
  for await (const frame of liveFrames(frames, { signal })) input = await report(await perform(frame, input));
}
