// The sound that has been recorded, and that the loop has not yet taken.
import { TensorprepError } from '../runtime/error.js';
import type { ResultArray } from '../runtime/tensor.js';
import { Waiter } from './reader.js';

/** How far a loop may fall behind. At 48 kHz in stereo, that is 23 MB. */
export const BACKLOG_SECONDS = 60;

export interface Block {
  data: ResultArray<'float32'>[];
  sampleRate: number;
}

export class Backlog {
  readonly #waiter = new Waiter();
  readonly #stopRecording: () => void;
  readonly #blocks: Block[] = [];
  #seconds = 0;
  #end?: { error?: unknown };

  constructor(stopRecording: () => void) {
    this.#stopRecording = stopRecording;
  }

  add(block: Block): void {
    if (this.#end) return;
    this.#seconds += secondsOf(block);
    if (this.#seconds > BACKLOG_SECONDS) return this.overflow();
    this.#blocks.push(block);
    this.wake();
  }

  overflow(): void {
    const message = `the loop has fallen more than ${BACKLOG_SECONDS} seconds behind source, which is the limit`;
    this.end(new TensorprepError('too-large', message));
  }

  /** Stops recording. What is here can still be taken, and then `error` is thrown. */
  end(error?: unknown): void {
    if (this.#end) return;
    this.#end = { error };
    this.#stopRecording();
    this.wake();
  }

  /** Has a pending `take` look again. */
  wake(): void {
    this.#waiter.wake();
  }

  /**
   * All the sound so far, as one block. What was recorded while the page was busy arrives a block at a time, so this
   * waits until `hasCaughtUp`. A loop that got only the first of those on each turn would fall ever further behind.
   */
  async take(hasCaughtUp: () => boolean): Promise<Block | undefined> {
    while (!this.#end && !(this.#blocks.length > 0 && hasCaughtUp())) await this.#waiter.sleep();
    const [first] = this.#blocks;
    if (!first && this.#end?.error) throw this.#end.error;
    if (!first) return undefined;
    // A track's format may change, as when a headset is plugged in.
    const change = this.#blocks.findIndex(
      ({ data, sampleRate }) => sampleRate !== first.sampleRate || data.length !== first.data.length,
    );
    const block = joined(this.#blocks.splice(0, change < 0 ? Infinity : change));
    this.#seconds -= secondsOf(block);
    return block;
  }
}

function secondsOf({ data, sampleRate }: Block): number {
  return data[0].length / sampleRate;
}

function joined(blocks: Block[]): Block {
  const length = blocks.reduce((sum, { data }) => sum + data[0].length, 0);
  const channels = blocks[0].data.map(() => new Float32Array(length));
  let start = 0;
  for (const { data } of blocks) {
    channels.forEach((channel, index) => channel.set(data[index], start));
    start += data[0].length;
  }
  return { data: channels, sampleRate: blocks[0].sampleRate };
}
