// Settings that outlast a reload, and end with the tab. Storage may be forbidden, full or damaged, and the page then
// does without it.

const keyOf = (name: string) => `tensorprep-demo/${name}`;

/** The values are unchecked. */
export function load(name: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(sessionStorage.getItem(keyOf(name)) ?? '{}') };
  } catch {
    return {};
  }
}

export function save(name: string, values: object): void {
  try {
    sessionStorage.setItem(keyOf(name), JSON.stringify(values));
  } catch {
    // The settings still hold until the page is left.
  }
}
