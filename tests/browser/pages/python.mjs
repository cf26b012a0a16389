import { init } from 'tensorprep';
import { checkBoxCase, checkNmsCase } from '../../support/box-cases.mjs';
import { fixture } from '../../support/check.mjs';
import { checkDetectionCase } from '../../support/detection-cases.mjs';
import { checkMapCase, checkRegionCase } from '../../support/map-cases.mjs';
import { checkCase } from '../../support/python-cases.mjs';
import { checkRasterCase } from '../../support/raster-cases.mjs';
import { checkSampleCase } from '../../support/sample-cases.mjs';
import { checkShapeCase } from '../../support/shape-cases.mjs';

await init();

export const tests = {
  async 'raw pixels give the bytes that Python gives'() {
    for (const name of ['resize', 'pipelines', 'tensorflow'])
      for (const item of await fixture(name)) await checkCase(item);
  },

  async 'maps and regions equal Python'() {
    for (const [index, item] of (await fixture('maps')).entries()) await checkMapCase(item, index);
    for (const [index, item] of (await fixture('regions')).entries()) await checkRegionCase(item, index);
  },

  async 'suppression, detections, instance masks and shapes equal Python'() {
    for (const item of await fixture('nms')) await checkNmsCase(item);
    for (const item of await fixture('detections')) await checkDetectionCase(item);
    for (const item of await fixture('shapes')) await checkShapeCase(item);
  },

  async 'resampled rasters, merged boxes and augmented samples equal Python'() {
    for (const item of await fixture('rasters')) await checkRasterCase(item);
    for (const item of await fixture('boxes')) await checkBoxCase(item);
    for (const item of await fixture('samples')) await checkSampleCase(item);
  },
};
