// What the parts share on the page. Text only ever goes in as text.
import { wrap } from 'comlink';
import type { Tasks } from './worker/index.js';

export const worker = wrap<Tasks>(new Worker(new URL('worker.js', import.meta.url), { type: 'module' }));

/** One part of the demo. */
export interface Part {
  /** The code that does what the current settings do. */
  code(): string;
  /** Called when the part comes into view, and when a setting changes. */
  refresh?(): Promise<void>;
  /** Called with each frame while the part is in view. It closes the frame, or hands it on. */
  frame?(frame: VideoFrame): Promise<void>;
}

/** The elements and settings of one part. */
export class Section {
  readonly root: HTMLElement;

  constructor(name: string) {
    this.root = document.querySelector(`[data-part="${name}"]`)!;
  }

  element<T extends HTMLElement = HTMLElement>(id: string): T {
    return this.root.querySelector(`[data-id="${id}"]`)!;
  }

  field(name: string): HTMLInputElement {
    return this.root.querySelector('form')!.elements.namedItem(name) as HTMLInputElement;
  }

  write(id: string, text: string): void {
    this.element(id).textContent = text;
  }

  draw(id: string, picture: Picture): CanvasRenderingContext2D {
    return draw(this.element(id), picture);
  }

  /** Fills an element with a canvas for each picture. */
  drawAll(id: string, pictures: Picture[]): void {
    this.element(id).replaceChildren(
      ...pictures.map((picture) => draw(document.createElement('canvas'), picture).canvas),
    );
  }

  /** Hands over the files that are chosen or dropped, then counts as a change of settings. */
  onFiles(take: (file: File) => void | Promise<void>): void {
    const input = this.field('file');
    const takeAll = (files: FileList) =>
      reporting(async () => {
        for (const file of Array.from(files)) await take(file);
        this.root.dispatchEvent(new Event('input', { bubbles: true }));
      });
    input.oninput = (event) => {
      event.stopPropagation();
      void takeAll(input.files!);
    };
    this.root.ondragover = (event) => {
      event.preventDefault();
      this.root.classList.add('dropping');
    };
    this.root.ondragleave = () => this.root.classList.remove('dropping');
    this.root.ondrop = (event) => {
      this.root.classList.remove('dropping');
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      void takeAll(event.dataTransfer.files);
    };
  }
}

type Picture = ImageData | ImageBitmap | VideoFrame;

function draw(canvas: HTMLCanvasElement, picture: Picture): CanvasRenderingContext2D {
  const isFrame = picture instanceof VideoFrame;
  [canvas.width, canvas.height] = isFrame
    ? [picture.displayWidth, picture.displayHeight]
    : [picture.width, picture.height];
  const context = canvas.getContext('2d')!;
  if (picture instanceof ImageData) context.putImageData(picture, 0, 0);
  else context.drawImage(picture, 0, 0);
  return context;
}

export function showNotice(id: 'camera' | 'error', text: string): void {
  Object.assign(document.getElementById(id)!, { textContent: text, hidden: !text });
}

/** Runs `action`, and shows its error if it has one. */
export async function reporting(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    showNotice('error', (error as Error).message);
  }
}

/** JSON that keeps on one line whatever fits in `room` characters. */
export function pretty(value: unknown, room = 36, indent = ''): string {
  const line = JSON.stringify(value, null, 1).replace(/\n */g, ' ').replace(/\[ /g, '[').replace(/ \]/g, ']');
  if (typeof value !== 'object' || !value || (indent && line.length + indent.length <= room)) return line;
  const isList = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => `${indent}  ${isList ? '' : `"${key}": `}${pretty(item, room - key.length, `${indent}  `)}`);
  return `${isList ? '[' : '{'}\n${items.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}

/** Rounds the numbers in plain data, for display. */
export function rounded<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, item) => (typeof item === 'number' ? Number(item.toFixed(4)) : item)));
}

/** A module that imports `names`, loads the wasm, and goes on with `lines`. */
export function program(names: string, ...lines: string[]): string {
  const [imports, rest] = [
    lines.filter((line) => line.startsWith('import ')),
    lines.filter((line) => !line.startsWith('import ')),
  ];
  return [`import { init, ${names} } from 'tensorprep';`, ...imports, '', 'await init();', ...rest].join('\n');
}
