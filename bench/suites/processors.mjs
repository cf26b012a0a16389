// The processors of vision-language models, beside those of transformers.js.

export function run({ inBrowser }) {
  return inBrowser('processors.mjs');
}
