// Assertions that compare every element. For Node and browsers.

export function ok(condition, message) {
  if (!condition) throw new Error(message);
}

/** Equality of plain data, key order included. */
export function same(actual, expected, what = 'value') {
  const [a, b] = [actual, expected].map((value) => JSON.stringify(value));
  ok(a === b, `${what} is ${a}, not ${b}`);
}

/** Each element is within `tolerance`. NaN equals only NaN. */
export function close(actual, expected, tolerance, what = 'data') {
  same(actual.length, expected.length, `the length of ${what}`);
  for (let i = 0; i < expected.length; i++) {
    const a = actual[i];
    const b = expected[i];
    if (!(a === b || Object.is(a, b) || Math.abs(Number(a) - Number(b)) <= tolerance)) {
      throw new Error(`${what}[${i}] is ${a}, not ${b} (tolerance ${tolerance})`);
    }
  }
}

export function equal(actual, expected, what) {
  close(actual, expected, 0, what);
}

/** The share of elements that differ by more than `floor`, and the largest difference. */
export function difference(actual, expected, floor = 0) {
  same(actual.length, expected.length, 'the length');
  let [count, largest] = [0, 0];
  for (let i = 0; i < expected.length; i++) {
    const gap = Math.abs(actual[i] - expected[i]);
    if (!(gap <= floor)) count++;
    largest = Math.max(largest, gap);
  }
  return { share: count / expected.length, largest };
}

/** Maps floats to 16-bit integers. There are few distinct values, so the last one with each hash is remembered. */
export function mapFewValues(data, map) {
  const seen = new Float32Array(1 << 16).fill(NaN);
  const known = new Uint16Array(1 << 16);
  const bits = new Int32Array(data.buffer, data.byteOffset, data.length);
  const results = new Uint16Array(data.length);
  for (let i = 0; i < results.length; i++) {
    const hash = Math.imul(bits[i], 0x9e3779b1 | 0) >>> 16;
    if (seen[hash] !== data[i]) {
      seen[hash] = data[i];
      known[hash] = map(data[i], i);
    }
    results[i] = known[hash];
  }
  return results;
}

/** `action` throws or rejects with a `TensorprepError` of this code, whose message matches. */
export async function fails(action, code, pattern) {
  let error;
  try {
    await action();
  } catch (thrown) {
    error = thrown;
  }
  ok(error?.name === 'TensorprepError', `expected a TensorprepError like ${pattern}, but got ${error}`);
  same(error.code, code, `the code of "${error.message}"`);
  ok(pattern.test(error.message), `"${error.message}" does not match ${pattern}`);
  return error;
}

/** `digest` of `seeded.py`. */
export async function digest(array) {
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', array));
  return Array.from(hash.subarray(0, 12), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** Reads `packed` of `seeded.py`. */
export function unpack(base64, Type = Float32Array) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** Reads `deflated` of `seeded.py`. */
export async function inflate(base64) {
  const stream = new Blob([unpack(base64, Uint8Array)]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** The bytes of a file under `tests/fixtures`. */
export async function fixtureBytes(name) {
  const url = new URL(`../fixtures/${name}`, import.meta.url);
  if (url.protocol !== 'file:') return new Uint8Array(await (await fetch(url)).arrayBuffer());
  return new Uint8Array(await process.getBuiltinModule('node:fs/promises').readFile(url));
}

/** What a JSON file under `tests/fixtures` holds. */
export async function fixtureJson(name) {
  return JSON.parse(new TextDecoder().decode(await fixtureBytes(`${name}.json`)));
}

/** The cases of a JSON fixture. */
export async function fixture(name) {
  return (await fixtureJson(name)).cases;
}
