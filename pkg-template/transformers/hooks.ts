// Monkey-patching: replaces a method of another library's object, or watches its fields. Both can be undone in any
// order.

type Method = (...parameters: never[]) => unknown;

/** The stack of replacements for one method, of which the last is installed, and the original own property, if any. */
interface Hooks {
  original?: PropertyDescriptor;
  methods: Method[];
}

const hooked = new WeakMap<object, Map<string, Hooks>>();

/** Returns the function that undoes the replacement. */
export function replaceMethod(owner: object, key: string, method: Method): () => void {
  const byKey = hooked.get(owner) ?? new Map<string, Hooks>();
  hooked.set(owner, byKey);
  if (!byKey.get(key)?.methods.length)
    byKey.set(key, { original: Object.getOwnPropertyDescriptor(owner, key), methods: [] });
  const { original, methods } = byKey.get(key)!;
  const install = () => {
    const descriptor = methods.length > 0 ? { value: methods.at(-1), configurable: true, writable: true } : original;
    if (descriptor) Object.defineProperty(owner, key, descriptor);
    else Reflect.deleteProperty(owner, key);
  };
  methods.push(method);
  install();
  return () => {
    if (!methods.includes(method)) return;
    methods.splice(methods.indexOf(method), 1);
    install();
  };
}

/** The fields that were assigned, how many watch them, and how to stop. */
interface Watch {
  assigned: Set<string>;
  watchers: Set<symbol>;
  stop(): void;
}

const watched = new WeakMap<object, Watch>();

/** Records each field that is assigned from now on, even if its value stays the same. */
export function watchFields(owner: object): { assigned: ReadonlySet<string>; undo(): void } {
  const watch = watched.get(owner) ?? startWatching(owner);
  const watcher = Symbol();
  watched.set(owner, watch);
  watch.watchers.add(watcher);
  const undo = () => {
    if (!watch.watchers.delete(watcher) || watch.watchers.size > 0) return;
    watched.delete(owner);
    watch.stop();
  };
  return { assigned: watch.assigned, undo };
}

function startWatching(owner: object): Watch {
  const assigned = new Set<string>();
  const fields = Object.entries(Object.getOwnPropertyDescriptors(owner)).filter(
    ([, { value, writable, enumerable, configurable }]) =>
      writable && enumerable && configurable && typeof value !== 'function',
  );
  for (const [key, field] of fields) {
    const set = (value: unknown) => {
      field.value = value;
      assigned.add(key);
    };
    Object.defineProperty(owner, key, { get: () => field.value as unknown, set });
  }
  const stop = () => fields.forEach(([key, field]) => Object.defineProperty(owner, key, field));
  return { assigned, watchers: new Set(), stop };
}
