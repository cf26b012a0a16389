// Work whose time must not depend on how its input is laid out, beside the easy layout. In Node.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { fromFile } from 'geotiff';
import { root } from '../../scripts/shell.mjs';
import { python } from '../../scripts/setup/toolchain.mjs';
import { draws, skewed } from '../../tests/support/seeded.mjs';
import { race } from '../race.mjs';

const FOLDER = join(root, 'test-output/bench');
const WRITE_FILES = `
import rasterio, seeded, sys
pixels = seeded.smooth(1, 1024, 6000, 3).transpose(2, 0, 1) + seeded.noise(1, 3, 1024, 6000) // 32
for name, tiled in [("striped", False), ("tiled", True)]:
    shape = {"width": 6000, "height": 1024, "count": 3, "transform": rasterio.Affine.scale(10, -10)}
    with rasterio.open(f"{sys.argv[1]}/{name}.tif", "w", dtype="uint8", compress="lzw", tiled=tiled, **shape) as file:
        file.write(pixels)
`;

function raceStrips({ DataLoader, TileDataset, gridWindows, rasterFromGeoTiff }) {
  if (!existsSync(python)) return [];
  mkdirSync(FOLDER, { recursive: true });
  execFileSync(python, ['-c', WRITE_FILES, FOLDER], { cwd: join(root, 'tests/fixtures/generate') });
  const grid = (name) => async () => {
    const file = await fromFile(join(FOLDER, `${name}.tif`));
    const image = rasterFromGeoTiff(await file.getImage());
    for await (const _ of new DataLoader(new TileDataset([{ image }], gridWindows(image, { size: 256 }))));
    await file.close();
  };
  const contenders = { striped: grid('striped'), tiled: grid('tiled') };
  return race('an LZW GeoTIFF of 6000 x 1024 x 3, as a grid of 256', contenders, { rounds: 5 });
}

function raceThinBoxes({ mergeBoxes }) {
  const { integer } = draws(1);
  const lines = (count) => {
    const line = (_, y) => [integer(0, 999), y, integer(9000, 9999), y + 1, integer(0, 999) / 1000, 0];
    const records = Float32Array.from(Array.from({ length: count }, line).flat());
    return () => mergeBoxes(records);
  };
  return race(
    'long thin boxes that do not overlap',
    { '100,000': lines(100_000), '10,000': lines(10_000) },
    { rounds: 11 },
  );
}

function raceFit({ Scaler, rasterFromTensor }) {
  const tensor = skewed(1, 'uint16', 4, 3000, 3000);
  const contenders = {
    'as a raster': () => new Scaler().fit(rasterFromTensor(tensor)),
    'as one tensor': () => new Scaler({ axes: [0, 2, 3] }).partialFit({ ...tensor, dims: [1, ...tensor.dims] }),
  };
  return race('a standard fit of 4 x 3000 x 3000 uint16', contenders, { rounds: 11 });
}

export async function run({ entry, withoutPeers }) {
  // Commits that are compared with may lack these calls.
  if (withoutPeers) return [];
  const api = await import(entry);
  await api.init();
  return [...(await raceStrips(api)), ...(await raceThinBoxes(api)), ...(await raceFit(api))];
}
