import { init } from 'tensorprep';
import { fixture } from '../../support/check.mjs';
import { checkConfig } from '../../support/config-cases.mjs';

await init();

export const tests = {
  async 'the six published configs equal transformers and timm'() {
    // Node runs every size; one shows that the engine agrees.
    const published = (await fixture('configs')).filter((item) => item.group === 'published');
    for (const item of published) await checkConfig({ ...item, runs: item.runs.slice(2, 3) });
  },
};
