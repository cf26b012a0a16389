import type { Rect, Size } from 'tensorprep';

const LONGEST = 1024;

/** A small picture of a large one, put together from its pieces. It keeps every `step`th pixel, so it has no seams. */
export class Preview {
  readonly picture: ImageData;
  readonly #step: number;

  constructor({ width, height }: Size) {
    this.#step = Math.ceil(Math.max(width, height) / LONGEST);
    this.picture = new ImageData(Math.ceil(width / this.#step), Math.ceil(height / this.#step));
  }

  /** What overhangs is dropped. */
  draw(piece: ImageData, left: number, top: number): void {
    const [step, { width, height }] = [this.#step, this.picture];
    const [from, to] = [piece, this.picture].map(({ data }) => new Uint32Array(data.buffer));
    for (let y = Math.ceil(top / step); y < height && y * step < top + piece.height; y++) {
      for (let x = Math.ceil(left / step); x < width && x * step < left + piece.width; x++) {
        to[y * width + x] = from[(y * step - top) * piece.width + x * step - left];
      }
    }
  }

  scaled(rect: Rect): Rect {
    const [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map((length) => length / this.#step);
    return { x, y, width, height };
  }
}
