import { Section, pretty, program, worker, type Part } from '../page.js';
import type { ReaderOptions } from '../worker/config.js';

const section = new Section('config');
const text = section.field('config');
let photo: File | undefined;

text.value = pretty({
  image_processor_type: 'CLIPImageProcessor',
  size: { shortest_edge: 224 },
  crop_size: 224,
  resample: 3,
  do_normalize: true,
});

section.onFiles(async (file) => {
  if (/\.json$/i.test(file.name)) text.value = await file.text();
  else photo = file;
});

function options(): ReaderOptions {
  return {
    backend: section.field('backend').value,
    processor: section.field('processor').value.trim() || undefined,
  } as ReaderOptions;
}

const isTimm = (json: string) => /"(pretrained_cfg|input_size)"/.test(json);

function parsed(): object {
  try {
    return JSON.parse(text.value);
  } catch (cause) {
    throw new Error(`The config is not JSON: ${(cause as Error).message}`, { cause });
  }
}

export const config: Part = {
  code() {
    const [reader, rest] = isTimm(text.value)
      ? ['fromTimm', '']
      : ['fromHuggingFace', `, ${JSON.stringify(options())}`];
    return program(
      `${reader}, Preprocessor`,
      `const config = ${text.value.trim()};`,
      `const prep = new Preprocessor(${reader}(config${rest}));`,
      'const { type, data, dims } = await prep.run(photo);',
    );
  },

  async refresh() {
    try {
      const { spec, picture, dims } = await worker.config.run(parsed(), isTimm(text.value), options(), photo);
      section.write('spec', pretty(spec));
      section.draw('tensor', picture);
      section.write('caption', `${photo?.name ?? 'The built-in sample'}: float32 [${dims.join(', ')}]`);
    } catch (error) {
      for (const id of ['spec', 'caption']) section.write(id, '–');
      section.draw('tensor', new ImageData(1, 1));
      throw error;
    }
  },
};
