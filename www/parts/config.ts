import { literal, shapeOf } from '../page/format.js';
import { Part } from '../page/part.js';
import type { Section } from '../page/section.js';
import { callWorker } from '../page/worker.js';
import { Problem } from '../problem.js';
import { processorCode, specCode } from '../snippets/config.js';
import type { ConfigCall, Resolved } from '../worker/config.js';
import type { View } from '../worker/processor-view.js';
import { EXAMPLES, inspect, textOf } from './config-text.js';

interface Settings {
  /** A file is replaced by its text, once that has been read. */
  config: string | File;
  photo?: File;
  backend: 'torchvision' | 'pil';
  processor: string;
}

interface Result extends Resolved {
  configCall: ConfigCall;
  /** None if the photo could not be used. */
  view?: View;
}

const example = (name: keyof typeof EXAMPLES) => ({ config: JSON.stringify(EXAMPLES[name], null, 2) });

function configCallOf(text: string, { backend, processor }: Settings): ConfigCall {
  const found = inspect(text);
  if (found instanceof Problem) throw found;
  const { config, reader, needsClass } = found;
  if (reader !== 'fromHuggingFace') return { config, reader };
  if (!needsClass) return { config, reader, options: { backend } };
  if (!processor.trim())
    throw new Problem('This config names no class. Give one, such as ViTImageProcessor.', 'processor');
  return { config, reader, options: { backend, processor: processor.trim() } };
}

/** Says how to read pictures of a processor's values, of which there may be too many to draw. */
function legend(drawn: number, count: number): string {
  return `${drawn < count ? `The first ${drawn} are drawn. ` : ''}The lowest value is black, and the highest white.`;
}

function drawView(section: Section, { tiles, patches, count = 0, grid }: View, name: string): void {
  section.element('tiles-figure').hidden = !tiles;
  section.element('patches-figure').hidden = !patches;
  section.element('grid-figure').hidden = !grid;
  if (tiles) {
    const drawn = tiles.flat().length;
    const ofProcessor = `${name} as ${count} ${count === 1 ? 'picture' : 'tiles'}. ${legend(drawn, count)}`;
    section.paintRows('tiles', tiles);
    section.write('tiles-caption', count ? ofProcessor : `${name}, as the model sees it`);
  }
  if (patches) {
    section.paint('patches', patches);
    section.write(
      'patches-caption',
      `pixel_values, a row for each of ${count} patches. ${legend(patches.height, count)}`,
    );
  }
  if (grid) {
    const { photo, xs, ys } = grid;
    const lines = [...xs.map((x) => `M${x} 0V${photo.height}`), ...ys.map((y) => `M0 ${y}H${photo.width}`)];
    section.paint('photo', photo);
    section.traceGrid('grid', photo, lines.join(''), xs[1] - xs[0]);
    section.write('grid-caption', `${name}, in ${xs.length - 1} × ${ys.length - 1} patches`);
  }
}

export const config = new Part<Settings, Result>({
  name: 'config',
  settings: { ...example('clip'), backend: 'torchvision', processor: '' },
  buttons: {
    clip: (part) => part.change(example('clip')),
    timm: (part) => part.change(example('timm')),
    tiles: (part) => part.change(example('tiles')),
    patches: (part) => part.change(example('patches')),
    sample: (part) => part.change({ photo: undefined }),
  },
  takeFile: (file) => (/\.json$/i.test(file.name) ? { config: file } : { photo: file }),

  async run(settings, { signal, show, change }) {
    if (settings.config instanceof File) return change({ config: await textOf(settings.config) });
    const configCall = configCallOf(settings.config, settings);
    const resolved = { configCall, ...(await callWorker('resolveConfig', configCall, signal)) };
    try {
      show({ ...resolved, view: await callWorker('applyConfig', { ...resolved, photo: settings.photo }, signal) });
    } catch (error) {
      // The spec and the code do not depend on the photo.
      if ((error as Problem).field === 'file') show(resolved);
      throw error;
    }
  },

  code: (_, { configCall, spec }) => (spec ? specCode(configCall) : processorCode(configCall)),

  drawControls(section, { settings, shown }) {
    const found = typeof settings.config === 'string' ? inspect(settings.config) : undefined;
    const known = found instanceof Problem ? undefined : found;
    const isOtherLibrary = known !== undefined && known.reader !== 'fromHuggingFace';
    section.control('backend').disabled = isOtherLibrary || Boolean(shown?.result.ignoresBackend);
    section.control('processor').disabled = known !== undefined && !known.needsClass;
    section.control('sample').hidden = !settings.photo;
    section.write('file-name', settings.photo?.name ?? '');
  },

  drawResult(section, { spec, view }, { photo }) {
    const outputs = view?.outputs.map(
      (each) => `${each.name}: ${shapeOf(each)}${each.values ? ` = ${each.values.join(', ')}` : ''}`,
    );
    section.element('spec-figure').hidden = !spec;
    section.write('spec', spec ? literal(spec, 70) : '');
    for (const id of ['view', 'outputs-figure']) section.element(id).hidden = !view;
    section.write('outputs', outputs?.join('\n') ?? '');
    if (view) drawView(section, view, photo?.name ?? 'The built-in sample');
  },
});
