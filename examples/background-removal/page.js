import { sendFrames } from 'tensorprep/frames';

onerror = (message) => void (document.querySelector('[role=alert]').textContent = message);
const worker = location.search.includes('webgpu')
  ? new Worker(new URL('webgpu.js', import.meta.url), { type: 'module' })
  : new Worker(new URL('cpu.js', import.meta.url), { type: 'module' });
const frames = sendFrames(await navigator.mediaDevices.getUserMedia({ video: true }));
const canvas = document.querySelector('canvas').transferControlToOffscreen();
worker.postMessage({ frames, canvas }, [frames, canvas]);
