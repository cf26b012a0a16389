// All the arithmetic of the demo runs here, off the page's thread.
import { expose } from 'comlink';
import { init } from 'tensorprep';
import { Problem } from '../problem.js';
import { augmentFile, augmentFrames, recordClip } from './clips.js';
import { applyConfig, resolveConfig } from './config.js';
import { stepEachFrame } from './each-frame.js';
import { extendSpectrogram, spectrogramOfWhole } from './sound.js';
import type { Context } from './task.js';
import { stitchTiles } from './tiles.js';

const tasks = {
  stepEachFrame,
  recordClip,
  augmentFrames,
  augmentFile,
  stitchTiles,
  resolveConfig,
  applyConfig,
  spectrogramOfWhole,
  extendSpectrogram,
};
export type Tasks = typeof tasks;

/** A failure is returned rather than thrown, since Comlink would drop an error's `field`. */
export type Answer = { output: unknown } | { message: string; field?: string };

let current: AbortController | undefined;

const service = {
  async perform(name: keyof Tasks, input: object, report: (partial: unknown) => unknown = () => {}): Promise<Answer> {
    const { signal } = (current = new AbortController());
    try {
      await init();
      const task = tasks[name] as (input: object, context: Context<unknown>) => Promise<unknown>;
      return { output: await task(input, { signal, report }) };
    } catch (error) {
      const { message, field } = Problem.from(error);
      return { message, field };
    }
  },

  abort: () => current?.abort(),
};
export type Service = typeof service;

expose(service);
