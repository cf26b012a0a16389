// WebGPU on Chromium's software adapter. Without an adapter these tests fail.
import { test } from 'node:test';
import { FAKE_CAMERA, SOFTWARE_WEBGPU, chromium } from '../support/engines.mjs';
import { runPages } from '../support/pages.mjs';

const pages = [
  'gpu/results.mjs',
  'gpu/video.mjs',
  'gpu/batches.mjs',
  'gpu/resources.mjs',
  'gpu/entries.mjs',
  'gpu/onnx.mjs',
];

test('WebGPU', (t) => runPages(t, 'chromium', () => chromium([...FAKE_CAMERA, ...SOFTWARE_WEBGPU]), pages));
