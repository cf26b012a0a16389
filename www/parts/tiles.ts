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

function tileSettings({ file, bands, size, edge, blend }: Settings): TileSettings {
  return { file, bands, grid: { size: Number(size), stride: (Number(size) * 7) / 8, edge }, blend };
}

function describeBands({ options, hasAlpha }: ColorMapping, count: number): string {
  if (count === 1 || !options.bands) return '';
  const shown = options.bands.slice(0, hasAlpha ? -1 : undefined).map((band) => band + 1);
  if (shown.length === 1) return `Band ${shown[0]} of ${count}.`;
  return `Bands ${shown.join(', ')} of ${count}, as red, green and blue.`;
}

function describeColors(colorMapping: ColorMapping): string {
  if (colorMapping.kind !== 'stretch') return colorMapping.kind === 'palette' ? "In its palette's colours." : '';
  const { stretch, limits, options } = colorMapping;
  const spans = rounded(limits.map((pair) => pair.map((limit) => limit / (options.scale ?? 1))));
  if (stretch.range) return `Its one value, ${spans[0][0]}, is white.`;
  const listed = spans.map((span) => span.join(' to ')).join(', ');
  return `Stretched between percentiles ${stretch.percentiles!.join(' and ')}: ${listed}.`;
}

function describeGaps({ options: { nodata }, hasAlpha }: ColorMapping): string {
  if (hasAlpha) return 'Where its alpha is 0, it is left clear.';
  return nodata === undefined ? '' : `Its nodata, ${nodata}, is left clear.`;
}

export const tiles = new Part<Settings, Progress>({
  name: 'tiles',
  settings: { bands: '', size: '256', edge: 'pad', blend: 'hann' },
  unsaved: ['bands'],
  buttons: { sample: (part) => part.change({ file: undefined, bands: '' }), cancel: (part) => part.cancel() },
  takeFile: (file) => ({ file, bands: '' }),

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
    section.control('bands').disabled = !settings.file || shown?.result.view?.colorMapping.kind === 'photo';
    section.control('cancel').disabled = !isBusy(state);
    section.element<HTMLProgressElement>('progress').value = progress ? progress.done / progress.total : 0;
    section.write('count', phase === 'cancelled' ? 'Cancelled' : phase === 'waiting' ? 'Opening…' : (count ?? ''));
  },

  drawResult(section, { view }, { file }) {
    section.element('view').hidden = !view;
    if (!view) return;
    const { colorMapping, size, source, stitched, lastTiles, outlines } = view;
    const boxes = outlines.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}Z`);
    section.paint('source', source);
    section.traceGrid('grid', source, boxes.join(''), outlines[0].width);
    const sentences = [
      `${file?.name ?? 'The built-in sample'}, ${size.width} × ${size.height}.`,
      describeBands(colorMapping, size.bands),
      describeColors(colorMapping),
      describeGaps(colorMapping),
    ];
    section.write('caption', sentences.filter(Boolean).join(' '));
    section.paint('stitched', stitched);
    section.paintAll('last-tiles', lastTiles);
  },
});
