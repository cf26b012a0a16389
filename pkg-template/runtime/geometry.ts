import { isObject } from './arguments.js';

/**
 * A size in pixels.
 *
 * @example
 * ```ts
 * const size: Size = { width: 640, height: 480 };
 * console.log(gridWindows(size, { size: 160 }).length); // 12
 * ```
 */
export interface Size {
  width: number;
  height: number;
}

/**
 * A rectangle in pixels.
 *
 * @example
 * ```ts
 * const roi: Rect = { x: 1, y: 0, width: 2, height: 1 };
 * const row = { data: Uint8Array.of(10, 20, 30, 40), width: 4, height: 1, channels: 1 } as const;
 * console.log(new Preprocessor({ color: 'gray' }).runSync(row, { roi }).data); // 20, 30
 * ```
 */
export interface Rect extends Size {
  x: number;
  y: number;
}

/** @internal Copies the fields of a rectangle. Anything else passes through, for Rust to refuse. */
export function copyRect<T extends Rect | undefined>(rect: T): T | Rect {
  return isObject(rect) ? { x: rect.x, y: rect.y, width: rect.width, height: rect.height } : rect;
}

/** @internal */
export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}
