// Files that Python's `tensorprep.export` wrote. For Node and browsers.
import { verify } from 'tensorprep';
import { verify as verifySound } from 'tensorprep/audio';
import { fails, fixture, ok } from './check.mjs';

export const tests = {
  async 'exported pipelines and functions pass verify'() {
    const cases = (await Promise.all(['exports', 'exported-functions', 'tensorflow-exports'].map(fixture))).flat();
    ok(cases.length > 40, 'the fixture has too few cases');
    for (const { name, file } of cases) {
      const { largestDifference } = await (file.class === 'Preprocessor' ? verify : verifySound)(file);
      ok(largestDifference <= file.tolerance.largest, `${name} is ${largestDifference} off`);
    }
  },

  async 'verify says where a changed like, mean or crop differs'() {
    const [{ file }] = await fixture('exports');
    const changed = (stage, settings) =>
      verify({ ...file, spec: { ...file.spec, [stage]: { ...file.spec[stage], ...settings } } });
    const where =
      /^file.probes\[0\] \(width 640, height 480\) failed: .* \[0, \d, \d+, \d+\] is .* a difference of 0\.\d+(\. It passes .*)?$/;
    await fails(() => changed('resize', { like: 'torch-u8' }), 'unsupported', where);
    await fails(() => changed('normalize', { mean: 0.45 }), 'unsupported', where);
    await fails(() => changed('crop', { height: 200 }), 'unsupported', /\[1, 3, 200, 224\], but .* \[1, 3, 224, 224\]/);
  },

  async 'verify names the like, filter or color that a function has'() {
    for (const { file } of await fixture('exported-functions')) {
      const { color = 'rgb', resize } = file.spec;
      const { like = 'pillow', filter = 'bilinear' } = resize;
      const failsWith = (changes, right) =>
        fails(() => verify({ ...file, spec: { ...file.spec, ...changes } }), 'unsupported', RegExp(`with ${right}`));
      const wrongLike = { like: like === 'pillow' ? 'opencv' : 'pillow', antialias: undefined };
      await failsWith({ resize: { ...resize, ...wrongLike } }, `resize.like: '${like}'`);
      const wrongFilter = filter === 'bilinear' ? 'bicubic' : 'bilinear';
      await failsWith({ resize: { ...resize, filter: wrongFilter } }, `resize.filter: '${filter}'$`);
      await failsWith({ color: color === 'rgb' ? 'bgr' : 'rgb' }, `color: '${color}'$`);
    }
  },
};
