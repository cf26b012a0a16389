import { Preprocessor, init, memoryBytes, presets } from 'tensorprep';
import { race } from '../race.mjs';
import { canvasFromFile } from './peers.mjs';

/** The longest that the page waits for its next task while `work` runs, and the most wasm memory that it sees. */
async function watch(work) {
  const { port1, port2 } = new MessageChannel();
  let [last, longest, memory] = [performance.now(), 0, 0];
  const look = () => {
    [longest, memory] = [Math.max(longest, performance.now() - last), Math.max(memory, memoryBytes())];
    last = performance.now();
    port2.postMessage(null);
  };
  port1.onmessage = look;
  look();
  await work();
  look();
  port1.close();
  return `holds the page for ${longest.toFixed(0)} ms; ${(memory / 1e6).toFixed(0)} MB of wasm memory`;
}

export async function run(files) {
  await init();
  // A browser that has just started keeps both cores busy, which would count as holding the page.
  await new Promise((resolve) => setTimeout(resolve, 2000));
  const [prep, out, rows] = [new Preprocessor(presets.imagenet), new Float32Array(3 * 224 * 224), []];
  for (const [title, url] of files) {
    const file = new Blob([await (await fetch(url)).arrayBuffer()]);
    const ours = () => prep.run(file, { out });
    // The first call of all is watched too, so it includes loading the decoders.
    const note = `${(file.size / 1e6).toFixed(1)} MB; ${await watch(ours)}`;
    const { mapping } = await ours();
    const contenders = {
      tensorprep: ours,
      'canvas, high': canvasFromFile({ source: file, spec: presets.imagenet, mapping }),
    };
    rows.push(
      ...(await race(title, contenders, { rounds: 21, note: (_, name) => (name === 'tensorprep' ? note : '') })),
    );
  }
  return rows;
}
