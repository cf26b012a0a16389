// Timing. Contenders take turns, so that drift in the machine's speed hits them all alike. For Node and browsers.

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/**
 * Times `contenders`, async or plain functions by name, of which the first is ours. Gives one row for each, with its
 * median time and whatever `note` says about its result.
 */
export function race(workload, contenders, options) {
  return isComparing()
    ? globalThis.meetTwin(workload, Object.values(contenders)[0], options)
    : time(workload, contenders, options);
}

/** Whether two builds are being compared, in which case peers take no part. */
export function isComparing() {
  return Boolean(globalThis.meetTwin);
}

/**
 * Runs one benchmark on two builds in step. Whenever both have reached a `race`, their own contenders race each other.
 * `twins` are two functions by name, of which the first is this build's.
 */
export async function compare(twins) {
  let arrive;
  globalThis.meetTwin = (workload, run, options) => new Promise((resume) => arrive({ workload, run, options, resume }));
  // Only one runs at a time, so the race that is reached next is its own. At its end there is none.
  const nextRace = ({ finished }) =>
    Promise.race([new Promise((resolve) => (arrive = resolve)), finished.then(() => {})]);
  const runners = [];
  for (const [name, start] of Object.entries(twins)) {
    const runner = { name, finished: Promise.resolve().then(start) };
    runners.push(Object.assign(runner, { at: await nextRace(runner) }));
  }
  const rows = [];
  while (runners[0].at) {
    const { workload, options } = runners[0].at;
    const contenders = Object.fromEntries(runners.map(({ name, at }) => [name, at.run]));
    rows.push(
      ...(await time(workload, contenders, { ...options, rounds: 3 * (options?.rounds ?? 41), note: undefined })),
    );
    for (const runner of runners) {
      runner.at.resume([]);
      runner.at = await nextRace(runner);
    }
  }
  delete globalThis.meetTwin;
  return rows;
}

async function time(workload, contenders, { rounds = 41, warmUpMs = 500, note } = {}) {
  const entries = Object.entries(contenders).map(([name, run]) => ({ name, run, times: [] }));
  for (const entry of entries) {
    entry.note = await note?.(await entry.run(), entry.name);
    for (const start = performance.now(); performance.now() - start < warmUpMs;) await entry.run();
  }
  for (let round = 0; round < rounds; round++) {
    // The order rotates, so that nobody always runs on the cache that the same rival left behind.
    const order = round % 2 ? entries.toReversed() : entries;
    const first = (round >> 1) % order.length;
    for (const entry of [...order.slice(first), ...order.slice(0, first)]) {
      const start = performance.now();
      await entry.run();
      entry.times.push(performance.now() - start);
    }
  }
  return entries.map(({ name, times, note }) => ({ workload, name, ms: median(times), note }));
}
