// The audio worklet. It only posts each block of samples to the page.
declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: typeof AudioWorkletProcessor): void;

class Tap extends AudioWorkletProcessor {
  process([channels]: Float32Array[][]): boolean {
    if (channels.length > 0) this.port.postMessage(channels);
    return true;
  }
}

registerProcessor('tap', Tap);
