// The crate's limits that TypeScript checks itself. `src/base/limits.rs` explains each under the same name, and
// `tests/node/limits.test.mjs` compares the two files.
export const SIDE = 32_768;
export const PIXELS = 268_435_456;
export const BYTES = 2_147_483_647;
export const BATCH = 65_536;
export const CLASSES = 65_535;
export const NUMBERS = 16_777_216;
export const BANDS = 65_536;
export const OBJECTS = 4_194_304;
export const SAMPLE_RATE = 768_000;
export const SAMPLES = 536_870_911;
export const FRAME_SAMPLES = 65_536;
export const MELS = 2048;
export const SOUND_BANDS = 98_307;
export const SOUND_CHANNELS = 64;
