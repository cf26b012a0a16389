// The DOM of one part. Text is set with `textContent`, never as HTML.
import type { Problem } from '../problem.js';
import { connectPad } from './pad.js';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement | HTMLButtonElement;
type Picture = ImageData | ImageBitmap;

export class Section {
  readonly root: HTMLElement;
  readonly #form: HTMLFormElement;

  constructor(name: string) {
    this.root = document.querySelector(`[data-part="${name}"]`)!;
    this.#form = this.root.querySelector('form')!;
    this.#form.onsubmit = (event) => event.preventDefault();
    this.#form.after(fromTemplate('problem'));
    this.root.querySelector('.result')!.before(fromTemplate('loading'));
    this.root.append(fromTemplate('code'));
    this.element('error').id = `${name}-error`;
    this.element('copy').onclick = () => this.#copy();
    const pad = this.root.querySelector<HTMLElement>('.pad');
    if (pad) connectPad(pad, [this.control('x'), this.control('y')]);
  }

  element<T extends Element = HTMLElement>(id: string): T {
    return this.root.querySelector(`[data-id="${id}"]`)!;
  }

  control<T extends Control = Control>(name: string): T {
    return this.root.querySelector(`[name="${name}"]`)!;
  }

  onInput(listener: (name: string, value: string | boolean) => void): void {
    this.#form.oninput = ({ target }) => {
      const { type, name, value, checked } = target as HTMLInputElement;
      if (type !== 'file') listener(name, type === 'checkbox' ? checked : value);
    };
  }

  onButton(listener: (name: string) => void): void {
    for (const button of this.root.querySelectorAll<HTMLButtonElement>('button[name]')) {
      button.onclick = () => listener(button.name);
    }
  }

  /** Hands over the files that are chosen or dropped. */
  onFiles(listener: (files: File[]) => void): void {
    const input = this.control<HTMLInputElement>('file');
    input.onchange = () => {
      const files = Array.from(input.files!);
      // Browsers fire no `change` event when the same file is chosen again, so the control is cleared.
      input.value = '';
      if (files.length > 0) listener(files);
    };
    this.root.ondragover = (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      this.root.classList.add('dropping');
    };
    this.root.ondragleave = () => this.root.classList.remove('dropping');
    this.root.ondrop = (event) => {
      this.root.classList.remove('dropping');
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      listener(Array.from(event.dataTransfer.files));
    };
  }

  /** Runs `draw`. If that hides or disables the control that has the focus, the nearest one before it takes over. */
  keepingFocus(draw: () => void): void {
    const focused = document.activeElement as Control;
    draw();
    if (!this.root.contains(focused) || isUsable(focused)) return;
    const all = Array.from(this.root.querySelectorAll<Control>('[name], button, [tabindex]'));
    const heir = all.slice(0, all.indexOf(focused)).findLast(isUsable) ?? all.find(isUsable);
    heir?.focus({ preventScroll: true });
  }

  /** Whether there is a control `name`, which the user could have given this value. */
  canHold(name: string, value: unknown): boolean {
    return Array.from(this.#form.querySelectorAll<Control>(`[name="${name}"]`)).some((control) => {
      if (control instanceof HTMLSelectElement) return Array.from(control.options).some((each) => each.value === value);
      if (control.type === 'radio') return control.value === value;
      // A slider changes a value that is out of its range, and a number field drops one that is no number.
      const isNumeric = ['range', 'number'].includes(control.type);
      return isNumeric ? Object.assign(control.cloneNode(), { value }).value === value : control.type !== 'file';
    });
  }

  /** A control that already agrees is left alone, and so keeps its caret. */
  drawSettings(settings: object): void {
    for (const [name, value] of Object.entries(settings)) {
      const control = this.#form.elements.namedItem(name) as HTMLInputElement | null;
      if (control && typeof value === 'boolean') control.checked = value;
      if (control && typeof value === 'string' && control.value !== value) control.value = value;
    }
  }

  /** A result `isBehind` until it is one of the current settings. */
  drawPhase(phase: string, { hasResult, isBehind }: { hasResult: boolean; isBehind: boolean }): void {
    this.root.dataset.phase = phase;
    this.element('loading').hidden = hasResult || phase !== 'waiting';
    for (const element of this.root.querySelectorAll<HTMLElement>('.result')) {
      element.hidden = !hasResult;
      element.ariaBusy = String(phase === 'waiting' || isBehind);
    }
  }

  /** The error is put after the control at fault, where it covers nothing, and is scrolled to when it is new. */
  drawProblem(problem: Problem | undefined): void {
    const notice = this.element('problem');
    const isNew = problem && (notice.hidden || this.element('error').textContent !== problem.message);
    notice.hidden = !problem;
    this.write('error', problem?.message ?? '');
    for (const control of this.#form.querySelectorAll<Control>('[name]')) {
      const isAtFault = control.name === problem?.field;
      control.ariaInvalid = isAtFault ? 'true' : null;
      if (isAtFault) control.setAttribute('aria-errormessage', this.element('error').id);
    }
    if (!isNew) return;
    (this.#form.querySelector('[aria-invalid]')?.closest('form > *') ?? this.#form).after(notice);
    notice.scrollIntoView({ block: 'nearest' });
    this.#form.querySelector(':focus[aria-invalid]')?.scrollIntoView({ block: 'nearest' });
  }

  drawCode(code = ''): void {
    if (code !== this.element('code').textContent) this.write('copy', 'Copy the code');
    this.write('code', code);
  }

  /** Text that is already there is left alone, so that it can be selected while frames arrive. */
  write(id: string, text: string): void {
    const element = this.element(id);
    if (element.textContent !== text) element.textContent = text;
  }

  paint(id: string, picture: Picture): void {
    paint(this.element(id), picture);
  }

  /** Fills an element with a canvas for each picture. */
  paintAll(id: string, pictures: Picture[]): void {
    this.element(id).replaceChildren(...pictures.map((picture) => paint(document.createElement('canvas'), picture)));
  }

  /** Fills a grid with a canvas for each picture. */
  paintRows(id: string, rows: Picture[][]): void {
    const grid = this.element(id);
    this.paintAll(id, rows.flat());
    grid.style.setProperty('--columns', String(Math.max(...rows.map((row) => row.length))));
    const columns = rows.flatMap((row) => [...row.keys()]);
    grid.querySelectorAll('canvas').forEach((canvas, index) => (canvas.style.gridColumn = String(columns[index] + 1)));
  }

  /** Lays an SVG path over a picture, in that picture's pixels. */
  trace(id: string, over: Picture, path: string): void {
    const svg = this.element<SVGElement>(id);
    svg.setAttribute('viewBox', `0 0 ${over.width} ${over.height}`);
    svg.querySelector('path')!.setAttribute('d', path);
  }

  /** Traces lines that are `spacing` pixels apart. The closer they are the thinner, so that the picture still shows. */
  traceGrid(id: string, over: Picture, path: string, spacing: number): void {
    this.trace(id, over, path);
    this.element(id).style.strokeWidth = String(Math.min(spacing / 20, Math.max(over.width, over.height) / 300));
  }

  async #copy(): Promise<void> {
    const code = this.element('code');
    try {
      await navigator.clipboard.writeText(code.textContent);
      this.write('copy', 'Copied');
    } catch {
      getSelection()!.selectAllChildren(code);
      this.write('copy', 'Selected: copy it yourself');
    }
  }
}

function isUsable(control: Control): boolean {
  return !control.disabled && control.getClientRects().length > 0;
}

function fromTemplate(id: string): Node {
  return document.querySelector<HTMLTemplateElement>(`template#${id}-template`)!.content.cloneNode(true);
}

function paint(canvas: HTMLCanvasElement, picture: Picture): HTMLCanvasElement {
  Object.assign(canvas, { width: picture.width, height: picture.height });
  const context = canvas.getContext('2d')!;
  if (picture instanceof ImageData) context.putImageData(picture, 0, 0);
  else context.drawImage(picture, 0, 0);
  return canvas;
}
