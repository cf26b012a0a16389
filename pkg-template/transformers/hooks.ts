// Replacing a method of somebody else's object, such that replacements can be undone in any order.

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
