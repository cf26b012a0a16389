// The processors of vision-language models, beside those of transformers.js.

export function run({ inBrowser, withoutPeers }) {
  // The earlier commits that builds are compared with may not have this entry.
  return withoutPeers ? [] : inBrowser('processors.mjs');
}
