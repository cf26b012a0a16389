import { isObject } from './arguments.js';

/** A size in pixels. */
export interface Size {
  width: number;
  height: number;
}

/** A rectangle in pixels. */
export interface Rect extends Size {
  x: number;
  y: number;
}

/** @internal Copies the fields of a rectangle. Anything else passes through, for Rust to refuse. */
export function copyRect<T extends Rect | undefined>(rect: T): T | Rect {
  return isObject(rect) ? { x: rect.x, y: rect.y, width: rect.width, height: rect.height } : rect;
}
