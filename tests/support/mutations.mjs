// Ways to corrupt one part of a call's arguments.

/** What the caller's own getters and callbacks throw. */
export const OWN_ERROR = new Error("the caller's own");

function raise() {
  throw OWN_ERROR;
}

/** Transfers an array's buffer away. */
export function detach(array) {
  structuredClone(array.buffer, { transfer: [array.buffer] });
  return array;
}

/** A copy of an array in `buffer`. */
export function copyInto(buffer, array, offset = 0, length = undefined) {
  const copy = new array.constructor(buffer, offset, length);
  copy.set(array);
  return copy;
}

export const resizable = (bytes) => new ArrayBuffer(bytes, { maxByteLength: 2 * bytes });

function shrunk(array, length) {
  const copy = copyInto(resizable(array.byteLength), array, 0, length);
  copy.buffer.resize(array.BYTES_PER_ELEMENT);
  return copy;
}

function cyclic(value, key) {
  value[key] = value;
  return value;
}

/** More reads than any call needs to refuse a list for its length. */
const MAX_READS = 1000;

/** Counts the lists that were walked although their length was enough to refuse them. */
export const walks = { count: 0 };

/** A list too long to walk. A walk is counted, and then cut short. */
export function tooLong(list) {
  let reads = 0;
  const counted = (trap) => (target, key) => {
    if (/^\d/.test(String(key)) && ++reads > MAX_READS) throw (walks.count++, OWN_ERROR);
    return trap(target, key);
  };
  return new Proxy(list, { get: counted(Reflect.get), has: counted(Reflect.has) });
}

const sparse = (length) => Object.assign([], { length });
const NUMBERS = [0, -0, -1, 1, 0.5, 257, 2 ** 31 - 1, 2 ** 31, 2 ** 32, 2 ** 32 + 2, 2 ** 53, 1e39, 5e-324];
const CONSTANTS = [
  ...NUMBERS,
  Number.MAX_VALUE,
  NaN,
  Infinity,
  -Infinity,
  undefined,
  null,
  true,
  '',
  '2',
  'constructor',
];
const LARGE_ARRAY = new Uint8Array(2 ** 25);

/** Each gives what takes the place of a value. */
const ANYWHERE = {
  ...Object.fromEntries(
    CONSTANTS.map((value) => [`the ${typeof value} ${Object.is(value, -0) ? '-0' : value}`, () => value]),
  ),
  'a lone surrogate': () => 'é\ud800'.repeat(99),
  'a BigInt': () => 2n,
  'a symbol': () => Symbol('odd'),
  'a function': () => () => {},
  'a function that throws': () => raise,
  'an empty object': () => ({}),
  'an object without a prototype': () => Object.create(null),
  'a cyclic object': () => cyclic({}, 'data'),
  'a cyclic array': () => cyclic([], 0),
  'an empty array': () => [],
  'an array of itself': (value) => [value],
  'a boxed value': (value) => Object(value),
  'a sparse array': () => sparse(3),
  'a huge sparse array': () => tooLong(sparse(2 ** 32 - 1)),
  'a huge array-like': () => tooLong({ length: 2 ** 53 }),
  'a large typed array': () => LARGE_ARRAY,
  'half a signal': () => ({ throwIfAborted() {} }),
  'a Map': () => new Map([[1, 2]]),
  'a Blob': () => new Blob(['no picture']),
  'an ArrayBuffer': () => new ArrayBuffer(12),
  'a DataView': () => new DataView(new ArrayBuffer(12)),
  'a detached DataView': () => detach(new DataView(new ArrayBuffer(12))),
  'a detached Float64Array': () => detach(new Float64Array(3)),
  'a BigUint64Array': () => new BigUint64Array(3),
};

const OF_TYPED_ARRAYS = {
  detached: (array) => detach(array.slice()),
  shared: (array) => copyInto(new SharedArrayBuffer(array.byteLength), array),
  resizable: (array) => copyInto(resizable(array.byteLength), array),
  shrunk: (array) => shrunk(array),
  'out of bounds': (array) => shrunk(array, array.length),
  offset: (array) =>
    copyInto(new ArrayBuffer(array.byteLength + array.BYTES_PER_ELEMENT), array, array.BYTES_PER_ELEMENT),
  'one short': (array) => array.subarray(1),
  'all NaN': (array) => array.slice().fill(NaN),
  'all infinite': (array) => array.slice().fill(Infinity),
  'a plain array': (array) => [...array],
  'behind a proxy': (array) => new Proxy(array, { get: (target, key) => target[key] }),
  'only its prototype': (array) => Object.create(Object.getPrototypeOf(array)),
};

const OF_CONTAINERS = {
  frozen: (value) => Object.freeze(value),
  inherited: (value) => Object.create(value),
  'behind a proxy': (value) => new Proxy(value, {}),
  'with a cycle': (value) => cyclic(value, Array.isArray(value) ? value.length : 'extra'),
  'with a toJSON': (value) => Object.defineProperty(value, 'toJSON', { value: () => 2n }),
};

const OF_ARRAYS = {
  doubled: (array) => [...array, ...array],
  'with a huge length': (array) => tooLong(Object.assign([...array], { length: 2 ** 32 - 1 })),
  'a Float64Array': (array) => Float64Array.from(array, (item) => (typeof item === 'number' ? item : 0)),
};

const OF_FUNCTIONS = {
  // Its own promise counts as handled, so a rejection that goes unhandled is of one that the library made.
  'a function that rejects': () => () => {
    const promise = Promise.reject(OWN_ERROR);
    promise.catch(() => {});
    return promise;
  },
  ...Object.fromEntries(
    Object.entries(ANYWHERE).map(([name, make]) => [`a function giving ${name}`, () => () => make()]),
  ),
};

const isContainer = (value) => Array.isArray(value) || value?.constructor === Object;

function replacements(value) {
  if (ArrayBuffer.isView(value)) return { ...ANYWHERE, ...OF_TYPED_ARRAYS };
  if (typeof value === 'function') return { ...ANYWHERE, ...OF_FUNCTIONS };
  if (isContainer(value)) return { ...ANYWHERE, ...OF_CONTAINERS, ...(Array.isArray(value) && OF_ARRAYS) };
  return ANYWHERE;
}

/** Every mutation of every part of `container`, parts before the whole. `apply` changes a fresh copy in place. */
export function mutationsOf(container, path = []) {
  return Object.entries(container).flatMap(([key, value]) => {
    const mutation = (what, describe) => ({
      name: `arguments.${[...path, key].join('.')} as ${what}`,
      apply(args) {
        const parent = path.reduce((part, step) => part[step], args);
        Object.defineProperty(parent, key, describe(parent[key]));
      },
      place: `${[...path, key].join('.')}.`,
    });
    const replaced = Object.entries(replacements(value)).map(([what, make]) =>
      mutation(what, (old) => ({ value: make(old) })),
    );
    const inner = isContainer(value) ? mutationsOf(value, [...path, key]) : [];
    return [...inner, ...replaced, ...(path.length ? [mutation('a getter that throws', () => ({ get: raise }))] : [])];
  });
}
