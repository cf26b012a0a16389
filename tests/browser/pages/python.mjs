import { init } from 'tensorprep';
import { fixture } from '../../support/check.mjs';
import { checkCase } from '../../support/python-cases.mjs';

await init();

export const tests = {
  async 'raw pixels give the bytes that Python gives'() {
    for (const name of ['resize', 'pipelines']) for (const item of await fixture(name)) await checkCase(item);
  },
};
