// Values as text.

/** Formats plain data as a JavaScript literal. Whatever fits in `maxWidth` characters goes on one line. */
export function literal(value: unknown, maxWidth = 80, indent = ''): string {
  if (typeof value === 'string') return /^[\w .-]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
  if (value === 1 / 255) return '1 / 255';
  if (typeof value !== 'object' || !value) return String(value);

  const isList = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => {
      const label = isList ? '' : `${/^[a-z_]\w*$/i.test(key) ? key : literal(key)}: `;
      return label + literal(item, maxWidth - 2 - label.length, `${indent}  `);
    });
  const line = isList ? `[${items.join(', ')}]` : items.length > 0 ? `{ ${items.join(', ')} }` : '{}';
  if (line.length <= maxWidth && !line.includes('\n')) return line;
  const [open, close] = isList ? '[]' : '{}';
  return `${open}\n${items.map((item) => `${indent}  ${item},\n`).join('')}${indent}${close}`;
}

/**
 * Rounds each fraction to five significant digits. 1/255 is kept exact, so that `literal` can print it as `1 / 255`.
 */
export function rounded<T>(value: T): T {
  const isLong = (item: unknown): item is number => typeof item === 'number' && item % 1 !== 0 && item !== 1 / 255;
  return JSON.parse(JSON.stringify(value, (_, item) => (isLong(item) ? Number(item.toPrecision(5)) : item)));
}

export function shapeOf({ type = 'float32', dims }: { type?: string; dims: readonly number[] }): string {
  return `${type} [${dims.join(', ')}]`;
}
