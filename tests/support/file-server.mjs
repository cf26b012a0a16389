// A server on loopback for one file, which can misbehave in the ways that real ones do.
import { createServer } from 'node:http';

/**
 * `options` may be changed between requests:
 * - `bytes` are the file, and `headers` go with every response.
 * - `cap` is the most bytes in a range, and `chunked` leaves Content-Length out of a plain response.
 * - `fault(count)` may give, for the request of that number: a status; 'whole' to ignore its range; 'part' to send a
 *   range though none was asked for; 'reset' or 'stall' before the headers; and 'break' or 'stall-body' after a little.
 */
export async function serveFile(t, options) {
  const requests = [];
  const server = createServer((request, response) => {
    const { bytes, headers, cap = Infinity, chunked } = options;
    const entry = { range: request.headers.range, sent: 0, isOpen: true };
    response.on('close', () => (entry.isOpen = false));
    const fault = options.fault?.(requests.push(entry) - 1);
    if (fault === 'reset') return request.socket.destroy();
    if (fault === 'stall') return;
    if (typeof fault === 'number') return response.writeHead(fault, headers).end();

    const asked = fault === 'part' ? 'bytes=0-' : fault === 'whole' ? '' : entry.range;
    const range = /^bytes=(\d+)-(\d*)$/.exec(asked);
    const first = Number(range?.[1] ?? 0);
    if (range && first >= bytes.length) return response.writeHead(416, headers).end();
    const body = range ? bytes.subarray(first, Math.min(first + cap, Number(range[2] || Infinity) + 1)) : bytes;
    if (range) response.setHeader('content-range', `bytes ${first}-${first + body.length - 1}/${bytes.length}`);
    if (range || !chunked) response.setHeader('content-length', body.length);
    response.writeHead(range ? 206 : 200, headers);
    entry.sent = body.length;
    if (fault !== 'break' && fault !== 'stall-body') return response.end(body);
    response.write(body.subarray(0, 100), () => fault === 'break' && setTimeout(() => request.socket.destroy(), 20));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/file`, requests };
}

/** A WAV of 8-bit mono at 8 kHz with these bytes as its samples. */
export function wavOf(samples) {
  const header = Buffer.from('RIFF....WAVEfmt ....................data....', 'latin1');
  const fields = { 4: 36 + samples.length, 16: 16, 20: 0x10001, 24: 8000, 28: 8000, 32: 0x80001, 40: samples.length };
  for (const [at, value] of Object.entries(fields)) header.writeUInt32LE(value, Number(at));
  return Buffer.concat([header, samples]);
}

/** What those bytes are as floats. */
export const floatsOf = (samples) => Float32Array.from(samples, (level) => (level - 128) / 128);
