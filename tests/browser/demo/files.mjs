// The files that the demo's tests choose.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../../scripts/shell.mjs';

export const scratch = join(root, 'test-output/demo');
mkdirSync(join(scratch, 'screenshots'), { recursive: true });

export const PHOTO = join(root, 'examples/classify/photos/cat.jpg');
/** Several bands of uint16, with nodata. */
export const SCENE = join(root, 'tests/fixtures/scene-10m.tif');
/** 24 frames of 64x48. */
export const VIDEO = join(root, 'tests/fixtures/media/video.mp4');
/** Fewer frames than a clip has. */
export const SHORT_VIDEO = join(root, 'tests/fixtures/media/no-b-frames.mp4');
/** A file that tensorprep has saved. */
export const saved = (name) => join(root, 'tests/fixtures/saved', name);

/** Writes a file, and gives its path. */
export function file(name, content) {
  writeFileSync(join(scratch, name), content);
  return join(scratch, name);
}

/**
 * An uncompressed TIFF in one strip, with its `bands` interleaved. `palette` lists the reds, the greens and the blues.
 * With `hasAlpha`, the last band is that.
 */
export function tiff(values, width, { bands = 1, photometric = 1, nodata, palette, hasAlpha } = {}) {
  const [ASCII, SHORT, LONG] = [2, 3, 4];
  const format = { U: 1, I: 2, F: 3 }[values.constructor.name[0]];
  const height = values.length / width / bands;
  const tags = [
    [256, LONG, Uint32Array.of(width)],
    [257, LONG, Uint32Array.of(height)],
    [258, SHORT, new Uint16Array(bands).fill(8 * values.BYTES_PER_ELEMENT)],
    [259, SHORT, Uint16Array.of(1)],
    [262, SHORT, Uint16Array.of(photometric)],
    [273, LONG, Uint32Array.of(8)],
    [277, SHORT, Uint16Array.of(bands)],
    [278, LONG, Uint32Array.of(height)],
    [279, LONG, Uint32Array.of(values.byteLength)],
    palette && [320, SHORT, palette],
    hasAlpha && [338, SHORT, Uint16Array.of(2)],
    [339, SHORT, new Uint16Array(bands).fill(format)],
    nodata !== undefined && [42113, ASCII, new TextEncoder().encode(`${nodata}\0`)],
  ].filter(Boolean);

  const header = Buffer.from('II*\0....');
  const directory = Buffer.alloc(6 + 12 * tags.length);
  const parts = [header, Buffer.from(values.buffer), directory];
  header.writeUInt32LE(8 + values.byteLength, 4);
  directory.writeUInt16LE(tags.length);
  for (const [index, [tag, type, items]] of tags.entries()) {
    const [entry, bytes] = [directory.subarray(2 + 12 * index), Buffer.from(items.buffer)];
    entry.writeUInt16LE(tag, 0);
    entry.writeUInt16LE(type, 2);
    entry.writeUInt32LE(items.length, 4);
    if (bytes.length <= 4) bytes.copy(entry, 8);
    else {
      entry.writeUInt32LE(Buffer.concat(parts).length, 8);
      parts.push(bytes);
    }
  }
  return Buffer.concat(parts);
}
