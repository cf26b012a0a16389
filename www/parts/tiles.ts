import { rounded } from '../page/format.js';
import { Part, isBusy } from '../page/part.js';
import { callWorker } from '../page/worker.js';
import { tilesCode } from '../snippets/tiles.js';
import type { ColorMapping } from '../worker/rasters.js';
import type { Progress, TileSettings } from '../worker/tiles.js';

interface Settings extends Omit<TileSettings, 'grid'> {
  size: string;
  edge: TileSettings['grid']['edge'];
}

function tileSettings({ file, size, edge, blend }: Settings): TileSettings {
  return { file, grid: { size: Number(size), stride: (Number(size) * 7) / 8, edge }, blend };
}

function describe(colorMapping: ColorMapping): string {
  const { nodata, scale = 1 } = colorMapping.options;
  const missing = nodata === undefined ? '' : ` Its nodata, ${nodata}, is left clear.`;
  if (colorMapping.kind !== 'stretch')
    return colorMapping.kind === 'palette' ? `In its palette's colours.${missing}` : '';
  if (colorMapping.stretch.range)
    return `Its one value, ${rounded(colorMapping.limits[0][0] / scale)}, is white.${missing}`;
  const spans = colorMapping.limits.map((limits) => rounded(limits.map((limit) => limit / scale)).join(' to '));
  return `Stretched between percentiles ${colorMapping.stretch.percentiles!.join(' and ')}: ${spans.join(', ')}.${missing}`;
}

export const tiles = new Part<Settings, Progress>({
  name: 'tiles',
  settings: { size: '256', edge: 'pad', blend: 'hann' },
  buttons: { sample: (part) => part.change({ file: undefined }), cancel: (part) => part.stop() },
  takeFile: (file) => ({ file }),

  async run(settings, { signal, show }) {
    show(await callWorker('stitchTiles', tileSettings(settings), signal, show));
  },

  // Until a GeoTIFF has been measured, it is not known how it will be stretched.
  code: (settings, { view }) => view && tilesCode(tileSettings(settings), view.colorMapping),

  drawControls(section, state) {
    const { settings, phase, shown } = state;
    const progress = phase === 'waiting' || phase === 'failed' ? undefined : shown?.result;
    const count = progress && `${progress.view ? '' : 'Measuring: '}${progress.done} of ${progress.total} tiles`;
    section.write('file-name', settings.file?.name ?? '');
    section.control('sample').hidden = !settings.file;
    section.control('cancel').disabled = !isBusy(state);
    section.element<HTMLProgressElement>('progress').value = progress ? progress.done / progress.total : 0;
    section.write('count', phase === 'stopped' ? 'Cancelled' : phase === 'waiting' ? 'Opening…' : (count ?? ''));
  },

  drawResult(section, { view }, { file }) {
    section.element('view').hidden = !view;
    if (!view) return;
    const { colorMapping, size, source, stitched, lastTiles, outlines } = view;
    const boxes = outlines.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}Z`);
    section.paint('source', source);
    section.trace('grid', source, boxes.join(''));
    section.write(
      'caption',
      `${file?.name ?? 'The built-in sample'}, ${size.width} × ${size.height}. ${describe(colorMapping)}`,
    );
    section.paint('stitched', stitched);
    section.paintAll('last-tiles', lastTiles);
  },
});
