// Less common inputs and outputs beside the common case, to show that none falls off the fast path.
export const run = ({ inBrowser }) => inBrowser('cliffs.mjs');
