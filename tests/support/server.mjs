// A static server on loopback.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { root } from '../../scripts/shell.mjs';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript', '.css': 'text/css' };
Object.assign(TYPES, { '.wasm': 'application/wasm', '.json': 'application/json', '.svg': 'image/svg+xml' });

const imports = {
  tensorprep: '/pkg/index.js',
  'tensorprep/slim': '/pkg/slim.js',
  'tensorprep/frames': '/pkg/frames.js',
  'tensorprep/webgpu': '/pkg/webgpu/index.js',
  'tensorprep/transformers': '/pkg/transformers/index.js',
  'tensorprep/media': '/pkg/media/index.js',
  'tensorprep/audio': '/pkg/audio/index.js',
  mediabunny: '/node_modules/mediabunny/dist/bundles/mediabunny.min.mjs',
  'onnxruntime-web/webgpu': '/tests/peers/node_modules/onnxruntime-web/dist/ort.webgpu.min.mjs',
};
const BLANK = `<!doctype html><meta charset="utf-8"><script type="importmap">${JSON.stringify({ imports })}</script><body>`;

/**
 * Serves `folder`. At `/blank` is an empty page on which the package can be imported by name. A range is honoured only if
 * the URL ends in `?ranges`.
 */
export async function serve(folder = root, headers = {}) {
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, 'http://localhost').pathname).replace(/\/$/, '/index.html');
    const body = path === '/blank' ? BLANK : await readFile(join(folder, join('/', path))).catch(() => null);
    const type = path === '/blank' ? TYPES['.html'] : (TYPES[extname(path)] ?? 'application/octet-stream');
    const range = body && request.url.endsWith('?ranges') && /^bytes=(\d+)-(\d*)$/.exec(request.headers.range);
    if (range) {
      const [first, last] = [Number(range[1]), Math.min(Number(range[2] || Infinity), body.length - 1)];
      response.writeHead(206, { 'content-type': type, 'content-range': `bytes ${first}-${last}/${body.length}` });
      return response.end(body.subarray(first, last + 1));
    }
    response.writeHead(body ? 200 : 404, { 'content-type': type, ...headers }).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
