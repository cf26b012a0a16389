// What is said of files that cannot be used. Each message is compared whole, so none of a library's can be in it.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, test } from 'node:test';
import { root } from '../../../scripts/shell.mjs';
import { fixture } from '../../support/check.mjs';
import { noise } from '../../support/seeded.mjs';
import { open } from './browser.mjs';
import { PHOTO, SCENE, VIDEO, file, saved, tiff } from './files.mjs';

const inFixtures = (path) => join(root, 'tests/fixtures', path);
const geotiffs = await fixture('geotiffs');

/** The first bytes of a file. */
const cut = (path, length) => file(`cut-${length}-${basename(path)}`, readFileSync(path).subarray(0, length));

function geotiff(name) {
  const [start, length] = geotiffs.find((each) => each.name === name).at;
  return file(`${name}.tif`, readFileSync(inFixtures('geotiffs.bin')).subarray(start, start + length));
}

async function errorOf(demo) {
  await demo.shows('error', /./);
  return demo.text('error');
}

/** `cases` has the files for each fault. */
async function refuses(demo, cases) {
  for (const [fault, paths] of Object.entries(cases)) {
    for (const path of paths) {
      await demo.choose(path);
      assert.equal(await errorOf(demo), `“${basename(path)}” ${fault}.`);
    }
  }
}

describe('no message for programmers reaches a visitor', () => {
  test('in Tiles', async (t) => {
    const plain = file('plain.tif', tiff(noise(1, 6000), 60));
    await refuses(await open(t, 'tiles'), {
      'is empty': [file('empty.tif', '')],
      'is damaged, or is not a picture or a GeoTIFF that this browser can read': [VIDEO, cut(PHOTO, 3000)],
      'starts as a TIFF does, but is cut off or damaged': [
        cut(plain, 6),
        cut(plain, 6050),
        cut(SCENE, readFileSync(SCENE).length >> 1),
        cut(geotiff('none uint8 by pixel'), 1000),
      ],
      'is stored in a way that this page cannot read. Save it as a plain TIFF with Deflate compression': [
        'lerc with nan',
        'lzma',
        'complex64',
        'cmyk',
      ].map(geotiff),
    });
  });

  test('in Clips', async (t) => {
    await refuses(await open(t, 'clips', { refusal: 'NotFoundError' }), {
      'is empty': [file('empty.mp4', '')],
      'could not be read as a video: it is damaged, has only sound, or is not MP4, MOV, WebM or MKV': [
        PHOTO,
        inFixtures('media/sound.wav'),
        cut(VIDEO, 1000),
        cut(inFixtures('media/video.mkv'), 100),
      ],
      'is a kind of video that this page cannot read. Encode it anew as H.264 or VP9': [inFixtures('media/mpeg4.mp4')],
    });
  });

  test('in Config, which says what a JSON file is', async (t) => {
    const demo = await open(t, 'config');
    const forPictures = 'that tensorprep saved. This part opens pipelines for pictures.';
    const advice =
      'Open a preprocessor_config.json for pictures, a config of timm or open_clip, or a file of tensorprep.export.';
    const json = (value) => JSON.stringify(value);
    const exported = (spec, version = 1) => json({ version, class: 'Preprocessor', spec });
    for (const [content, message] of [
      [readFileSync(saved('export-sound-v1.json')), `This is a pipeline for sound ${forPictures}`],
      [readFileSync(saved('scaler-v1.json')), `This is a scaler ${forPictures}`],
      [readFileSync(saved('batch-norm-v2.json')), `This is a batch norm ${forPictures}`],
      [json({ name: 'app', version: '1.0.0' }), `This is not a config that this page knows. ${advice}`],
      [json({ model_type: 'vit', image_size: 224 }), `This is a model's own config.json. ${advice}`],
      [json({ tokenizer_class: 'BertTokenizer' }), `This is a tokenizer's file. ${advice}`],
      [
        json({ feature_extractor_type: 'WhisperFeatureExtractor', sampling_rate: 16000 }),
        "In the config, feature_extractor_type is 'WhisperFeatureExtractor', but that is a processor of sound.",
      ],
      [
        json({ input_size: [3, 8, 8], crop_border_pixels: 2 }),
        'In the config, crop_border_pixels is 2, but a spec cannot trim a border.',
      ],
      [exported({}, 99), 'This file was exported by a newer tensorprep than this page has.'],
      [exported(undefined), 'This exported file has been changed or damaged. Export it again.'],
      [exported({ resize: 3 }), 'In the spec, resize must be an object, but is 3.'],
      ['', 'The config is empty.'],
      ['{\n"size": 224,', 'The config is not JSON, or is cut off. See line 2, column 13.'],
    ]) {
      await demo.choose(file('config.json', content));
      assert.equal(await errorOf(demo), message);
    }
    await demo.press('clip');
    await refuses(demo, {
      'is empty': [file('empty.png', '')],
      'is damaged, or is not a picture that this browser can read': [VIDEO, cut(PHOTO, 3000)],
    });
  });
});
