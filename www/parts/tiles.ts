import { proxy } from 'comlink';
import { Section, program, reporting, worker, type Part } from '../page.js';
import type { Progress, Settings } from '../worker/tiles.js';

const section = new Section('tiles');
const cancel = section.element<HTMLButtonElement>('cancel');
let file: File | undefined;
let runs = 0;

section.onFiles((chosen) => void (file = chosen));
section.element('run').onclick = () => reporting(run);
cancel.onclick = () => worker.tiles.cancel();

function settings(): Settings {
  const [size, edge, blend] = ['size', 'edge', 'blend'].map((name) => section.field(name).value);
  return { size: Number(size), stride: (Number(size) * 7) / 8, edge, blend } as Settings;
}

function show({ source, stitched, lastTiles, outlines, done, total }: Progress): void {
  const context = section.draw('grid', source);
  context.lineWidth = source.width / context.canvas.clientWidth;
  context.strokeStyle = '#ffffffb0';
  for (const { x, y, width, height } of outlines) context.strokeRect(x, y, width, height);
  section.draw('stitched', stitched);
  section.drawAll('edges', lastTiles);
  section.element<HTMLProgressElement>('progress').value = done / total;
  section.write('count', `${done} of ${total} tiles`);
}

async function run(): Promise<void> {
  const id = ++runs;
  cancel.disabled = false;
  section.write('name', `${file?.name ?? 'The built-in sample'}, with its grid`);
  try {
    const finished = await worker.tiles.run(
      file,
      settings(),
      proxy((progress) => id === runs && show(progress)),
    );
    if (!finished && id === runs) section.write('count', 'Cancelled');
  } finally {
    if (id === runs) cancel.disabled = true;
  }
}

export const tiles: Part = {
  code() {
    const { size, stride, edge, blend } = settings();
    return program(
      'gridWindows, rasterFromGeoTiff, Stitcher, TileDataset',
      "import { fromBlob } from 'geotiff';",
      'const image = rasterFromGeoTiff(await (await fromBlob(file)).getImage());',
      `const windows = gridWindows(image, { size: ${size}, stride: ${stride}, edge: '${edge}' });`,
      'const tiles = new TileDataset([{ image }], windows, { scale: 1 / 255 });',
      `const stitcher = new Stitcher(image, { channels: 1, blend: '${blend}' });`,
      'for (const [index, window] of windows.entries()) {',
      '  stitcher.add(window, await model((await tiles.get(index)).image));',
      '}',
      'const result = stitcher.result();',
    );
  },

  refresh: run,
};
