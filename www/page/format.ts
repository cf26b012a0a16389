// Values as text.

/** Plain data as JavaScript, with whatever fits in `room` characters on one line. */
export function literal(value: unknown, room = 80, indent = ''): string {
  if (typeof value === 'string') return /^[\w .-]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
  if (value === 1 / 255) return '1 / 255';
  if (typeof value !== 'object' || !value) return String(value);

  const isList = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => {
      const label = isList ? '' : `${/^[a-z_]\w*$/i.test(key) ? key : literal(key)}: `;
      return label + literal(item, room - 2 - label.length, `${indent}  `);
    });
  const line = isList ? `[${items.join(', ')}]` : items.length > 0 ? `{ ${items.join(', ')} }` : '{}';
  if (line.length <= room && !line.includes('\n')) return line;
  const [open, close] = isList ? '[]' : '{}';
  return `${open}\n${items.map((item) => `${indent}  ${item},\n`).join('')}${indent}${close}`;
}

/** Keeps five digits of each fraction, however small it is. The usual scale stays whole, for `literal` to name. */
export function rounded<T>(value: T): T {
  const isLong = (item: unknown): item is number => typeof item === 'number' && item % 1 !== 0 && item !== 1 / 255;
  return JSON.parse(JSON.stringify(value, (_, item) => (isLong(item) ? Number(item.toPrecision(5)) : item)));
}

export function shapeOf({ type = 'float32', dims }: { type?: string; dims: readonly number[] }): string {
  return `${type} [${dims.join(', ')}]`;
}
