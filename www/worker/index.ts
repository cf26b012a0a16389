// All the arithmetic of the demo runs here, off the page's thread.
import { expose } from 'comlink';
import { init } from 'tensorprep';
import { Problem } from '../problem.js';
import { augmentFile, augmentFrames } from './clips.js';
import { applyConfig, resolveConfig } from './config.js';
import { prepareFrame } from './live.js';
import { normaliseFrame } from './normalise.js';
import { copyFrame } from './pictures.js';
import { maskRegion } from './regions.js';
import { extendSpectrogram, spectrogramOfWhole } from './sound.js';
import type { Context } from './task.js';
import { stitchTiles } from './tiles.js';

const tasks = {
  prepareFrame,
  maskRegion,
  normaliseFrame,
  copyFrame,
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
  /** Does a task, and then closes the `frame` of its input, if it has one. */
  async perform(name: keyof Tasks, input: object, report: (partial: unknown) => unknown = () => {}): Promise<Answer> {
    const { signal } = (current = new AbortController());
    try {
      await init();
      const task = tasks[name] as (input: object, context: Context<unknown>) => Promise<unknown>;
      return { output: await task(input, { signal, report }) };
    } catch (error) {
      const { message, field } = Problem.from(error);
      return { message, field };
    } finally {
      (input as { frame?: VideoFrame }).frame?.close();
    }
  },

  abort: () => current?.abort(),
};
export type Service = typeof service;

expose(service);
