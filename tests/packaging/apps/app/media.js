import { Preprocessor, init } from 'tensorprep/frames';
import { openVideo } from 'tensorprep/media';

await init();
const video = await openVideo('video.webm');
const { data } = await new Preprocessor({ dtype: 'uint8', layout: 'nhwc' }).runBatch(video.clip([9]));
const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', data), 0, 6);
document.querySelector('output').textContent = Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('');
