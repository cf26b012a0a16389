// Loops over a port. It reports each frame, and the page's answer says how the turn goes on.
import { leftOpen } from './watch.mjs';
import { liveFrames } from '/pkg/frames.js';

const answer = () => new Promise((resolve) => (self.onmessage = ({ data }) => resolve(data)));

const frames = liveFrames(await answer());
let error;
try {
  for await (const frame of frames) {
    postMessage({ frame, dropped: frames.dropped });
    const order = await answer();
    if (order === 'throw') throw new Error('the model failed');
    if (order === 'break') break;
  }
} catch ({ code, message }) {
  error = { code, message };
}
postMessage({ error, leftOpen: leftOpen() });
