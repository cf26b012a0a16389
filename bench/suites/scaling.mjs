// Scalers and batch norm, beside tfjs and plain JavaScript.

export function run({ inBrowser }) {
  return inBrowser('scaling.mjs');
}
