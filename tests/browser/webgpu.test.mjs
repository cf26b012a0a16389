// WebGPU on software adapters, through the shader compilers of Chromium and Firefox. Without an adapter these tests fail.
import { test } from 'node:test';
import { FAKE_CAMERA, FIREFOX_WEBGPU, SOFTWARE_WEBGPU, chromium, firefox } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';

const pages = [
  'gpu/results.mjs',
  'gpu/video.mjs',
  'gpu/batches.mjs',
  'gpu/resources.mjs',
  'gpu/overlay-results.mjs',
  'gpu/overlay-resources.mjs',
  'gpu/entries.mjs',
  'gpu/onnx.mjs',
];

test('WebGPU', (t) => runPages(t, 'chromium', () => chromium([...FAKE_CAMERA, ...SOFTWARE_WEBGPU]), pages));

test('WebGPU in Firefox', (t) =>
  runPages(t, 'firefox', () => firefox(FIREFOX_WEBGPU), ['gpu/results.mjs', 'gpu/overlay-results.mjs']));
