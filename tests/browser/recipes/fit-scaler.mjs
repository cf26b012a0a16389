import { fitScaler } from '../../../test-output/examples/fit-scaler.mjs';
import { close, ok } from '../../support/check.mjs';
import { photoFolder } from '../../support/photo-folder.mjs';

const average = (values) => values.reduce((sum, value) => sum + value) / values.length;

export const tests = {
  // Five photos do not split evenly, so one that was repeated or left out would show.
  async 'two workers fit the statistics of the whole folder'() {
    const { files, pixels } = await photoFolder();
    const state = (await fitScaler(files, { normalize: {} })).stateDict();
    const channels = [0, 1, 2].map((channel) => pixels.filter((_, i) => i % 3 === channel).map((level) => level / 255));
    const squares = channels.map((values) => values.map((value) => value ** 2));
    close(state.mean.flat(Infinity), channels.map(average), 1e-7, 'mean');
    close(state.mean_squared.flat(Infinity), squares.map(average), 1e-7, 'mean_squared');
  },

  async 'a damaged photo in one worker fails the fit'() {
    const { files } = await photoFolder();
    const damaged = new File(['not a photo'], '3.png');
    Object.defineProperty(damaged, 'webkitRelativePath', { value: 'photos/chats/3.png' });
    const error = await fitScaler([...files, damaged], {}).catch((thrown) => thrown);
    ok(/could not decode it/.test(error.message), `expected a decode error, but got ${error}`);
  },
};
