// A raster far larger than memory through a dataset, a loader and a flushing stitcher, beside one a tenth its area.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { noise } from '../../tests/support/seeded.mjs';
import { memoryNote } from '../memory.mjs';

const [LARGE, SMALL, BANDS, TILE, STRIDE] = [20_000, 6325, 3, 512, 448];
const PERIOD = 1009;
const pattern = noise(1, LARGE + PERIOD);

/** Each row of the synthetic raster is a slice of one pattern, so reading it costs only a copy. */
function row(band, y, x, width) {
  const start = ((y * 7 + band * 331) % PERIOD) + x;
  return pattern.subarray(start, start + width);
}

async function read({ x, y, width, height }) {
  const data = new Uint8Array(BANDS * height * width);
  for (let i = 0; i < BANDS * height; i++) data.set(row(Math.floor(i / height), y + (i % height), x, width), i * width);
  return { data, dims: [BANDS, height, width] };
}

/** The model is the first band itself, so that the time is all ours and every stitched pixel can be checked. */
async function segment({ DataLoader, Stitcher, TileDataset, gridWindows }, side) {
  const raster = { width: side, height: side, bands: BANDS, read };
  const start = performance.now();
  const windows = gridWindows(raster, { size: TILE, stride: STRIDE });
  const stitcher = new Stitcher(raster, { channels: 1, blend: 'hann' });
  let checking = 0;
  const check = ({ data, dims, y }) => {
    checking -= performance.now();
    for (let i = 0; i < dims[1]; i++) {
      const expected = row(0, y + i, 0, side);
      for (let x = 0; x < side; x++) if (data[i * side + x] !== expected[x]) throw new Error(`wrong at ${x}, ${y + i}`);
    }
    checking += performance.now();
  };
  for await (const { image, window } of new DataLoader(new TileDataset([{ image: raster }], windows))) {
    if (window[0].x === 0) check(stitcher.flush(window[0].y));
    stitcher.add(window[0], { data: image.data.subarray(0, TILE * TILE), dims: [1, TILE, TILE] });
  }
  check(stitcher.result());
  return { ms: performance.now() - start - checking, tiles: windows.length };
}

async function measure(api) {
  await api.init();
  await segment(api, SMALL);
  // The small raster runs on both sides of the large one, so that drift in the machine's speed hits both alike.
  const runs = [];
  for (const side of [SMALL, SMALL, SMALL, LARGE, SMALL, SMALL, SMALL])
    runs.push({ side, ...(await segment(api, side)) });
  const memory = memoryNote(api);
  return [LARGE, SMALL].map((side) => {
    const own = runs.filter((item) => item.side === side);
    return {
      workload: `one ${TILE} px tile at stride ${STRIDE}, read to stitched`,
      name: `${side} x ${side} x ${BANDS}`,
      ms: own.reduce((sum, { ms, tiles }) => sum + ms / tiles, 0) / own.length,
      note: `${own[0].tiles} tiles${side === LARGE ? `; ${memory}` : ''}`,
    };
  });
}

const file = fileURLToPath(import.meta.url);

export const startsAfresh = true;

/** Runs in a process of its own, whose peak memory is then this job's alone. */
export function run({ entry }) {
  return JSON.parse(
    execFileSync(process.execPath, [file, entry], { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }),
  );
}

if (process.argv[1] === file) console.log(JSON.stringify(await measure(await import(process.argv[2]))));
