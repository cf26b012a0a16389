import { init } from 'tensorprep';
import { checkDamaged, checkPicture, damaged, intact } from '../../support/picture-cases.mjs';

await init();

export const tests = {
  async "picture files of every kind give Pillow's pixels"() {
    for (const item of intact) await checkPicture(item);
    return `${intact.length} files`;
  },

  async 'damaged files are refused where Pillow refuses them'() {
    for (const item of damaged) await checkDamaged(item);
  },
};
