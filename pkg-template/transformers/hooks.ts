// Replacing a method of somebody else's object, and watching its fields, such that both can be undone in any order.

type Method = (...parameters: never[]) => unknown;

/** The replacements of one method, of which the last is in use, and what the object had of its own before them. */
interface Hooks {
  own?: PropertyDescriptor;
  methods: Method[];
}

const hooked = new WeakMap<object, Map<string, Hooks>>();

/** Returns the undo. */
export function replaceMethod(owner: object, key: string, method: Method): () => void {
  const byKey = hooked.get(owner) ?? new Map<string, Hooks>();
  hooked.set(owner, byKey);
  if (!byKey.get(key)?.methods.length)
    byKey.set(key, { own: Object.getOwnPropertyDescriptor(owner, key), methods: [] });
  const { own, methods } = byKey.get(key)!;
  const install = () => {
    const descriptor = methods.length > 0 ? { value: methods.at(-1), configurable: true, writable: true } : own;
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

/** Notes each field that is assigned from now on, even if it keeps its value. */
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
