import { test } from 'node:test';
import { init } from 'tensorprep';
import { checkBoxCase, checkNmsCase } from '../support/box-cases.mjs';
import { fixture } from '../support/check.mjs';
import { checkDetectionCase } from '../support/detection-cases.mjs';
import { checkMapCase, checkRegionCase } from '../support/map-cases.mjs';
import { checkCase, checkPaddingCase } from '../support/python-cases.mjs';
import { checkRasterCase } from '../support/raster-cases.mjs';
import { checkSampleCase } from '../support/sample-cases.mjs';
import { checkShapeCase } from '../support/shape-cases.mjs';

await init();

const checks = {
  resize: checkCase,
  pipelines: checkCase,
  tensorflow: checkCase,
  'tensorflow-padding': checkPaddingCase,
  maps: checkMapCase,
  regions: checkRegionCase,
  rasters: checkRasterCase,
  boxes: checkBoxCase,
  nms: checkNmsCase,
  detections: checkDetectionCase,
  shapes: checkShapeCase,
  samples: checkSampleCase,
};
for (const [name, check] of Object.entries(checks)) {
  const cases = await fixture(name);
  test(`the ${cases.length} cases of ${name}.json equal Python`, async () => {
    for (const [index, item] of cases.entries()) await check(item, index);
  });
}
