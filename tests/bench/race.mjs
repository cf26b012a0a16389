// Timing. Contenders take turns, so that drift in the machine's speed hits them all alike. For Node and browsers.

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Times `contenders`, async or plain functions by name, of which the first is ours. Gives one row for each, with its
 * median time and whatever `note` says about its result.
 */
export async function race(workload, contenders, { rounds = 41, warmUpMs = 500, note } = {}) {
  const entries = Object.entries(contenders).map(([name, run]) => ({ name, run, times: [] }));
  for (const entry of entries) {
    entry.note = await note?.(await entry.run(), entry.name);
    for (const start = performance.now(); performance.now() - start < warmUpMs;) await entry.run();
  }
  for (let round = 0; round < rounds; round++) {
    // The order rotates, so that nobody always runs on the cache that the same rival left behind.
    const order = round % 2 ? entries.toReversed() : entries;
    for (const entry of [...order.slice(round % order.length), ...order.slice(0, round % order.length)]) {
      const start = performance.now();
      await entry.run();
      entry.times.push(performance.now() - start);
    }
  }
  return entries.map(({ name, times, note }) => ({ workload, name, ms: median(times), note }));
}
