// A plan is one spec compiled for one sample rate. Plans live in wasm memory. They belong to one small cache and not to
// the caller's objects, which is why those need no freeing.
import binary from '../generated/audio-binary.js';
import * as glue from '../generated/audio.js';
import * as limits from '../runtime/limits.js';
import { Wasm } from '../runtime/loader.js';
import { PlanCache } from '../runtime/plan-cache.js';
import { refuseExport } from '../runtime/export-file.js';
import { copySettings } from '../runtime/settings.js';
import type { AudioSpec } from './spec.js';

export const wasm = /* @__PURE__ */ new Wasm<typeof glue>();
export const loadWasm = (): Promise<void> => wasm.load(glue, binary);
const plans = /* @__PURE__ */ new PlanCache<{ spec: string; rate: unknown; plan: glue.AudioPlan }>();

const cached = (spec: string, rate: unknown) => plans.find((entry) => entry.rate === rate && entry.spec === spec);

/** Loads the wasm, checks a spec, and gives it as JSON. */
export async function checkSpec(spec: AudioSpec): Promise<string> {
  const copy = copySettings(spec, limits.SOUND_BANDS);
  refuseExport(copy);
  await loadWasm();
  const plan = wasm.call((core) => new core.AudioPlan(copy, 'spec.sampleRate', copy?.sampleRate));
  const json = JSON.stringify(copy);
  if (cached(json, copy.sampleRate)) plan.free();
  else plans.add({ spec: json, rate: copy.sampleRate, plan });
  return json;
}

/** Calls `action` with the plan of a checked `spec`, for a rate that errors call `name`. */
export function withPlan<T>(spec: string, name: string, rate: unknown, action: (plan: glue.AudioPlan) => T): T {
  return wasm.call((core) => {
    const { plan } =
      cached(spec, rate) ??
      plans.add({ spec, rate, plan: new core.AudioPlan(JSON.parse(spec) as unknown, name, rate) });
    return action(plan);
  });
}
