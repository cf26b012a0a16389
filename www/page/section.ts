// The DOM of one part. Text is set with `textContent`, never as HTML.
import type { Problem } from '../problem.js';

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
    this.root.append(fromTemplate('code'));
    this.element('error').id = `${name}-error`;
    this.element('copy').onclick = () => this.#copy();
  }

  element<T extends Element = HTMLElement>(id: string): T {
    return this.root.querySelector(`[data-id="${id}"]`)!;
  }

  control(name: string): Control {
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
    const input = this.control('file') as HTMLInputElement;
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

  /** A control that already agrees is left alone, and so keeps its caret. */
  drawSettings(settings: object): void {
    for (const [name, value] of Object.entries(settings)) {
      const control = this.#form.elements.namedItem(name) as HTMLInputElement | null;
      if (control && typeof value === 'boolean') control.checked = value;
      if (control && typeof value === 'string' && control.value !== value) control.value = value;
    }
  }

  drawPhase(phase: string, hasResult: boolean): void {
    this.root.dataset.phase = phase;
    for (const element of this.root.querySelectorAll<HTMLElement>('.result')) {
      element.hidden = !hasResult;
      element.ariaBusy = String(phase === 'waiting');
    }
  }

  drawProblem(problem: Problem | undefined): void {
    this.element('problem').hidden = !problem;
    this.write('error', problem?.message ?? '');
    for (const control of this.#form.querySelectorAll<Control>('[name]')) {
      const isAtFault = control.name === problem?.field;
      control.ariaInvalid = isAtFault ? 'true' : null;
      if (isAtFault) control.setAttribute('aria-errormessage', this.element('error').id);
    }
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

  /** Lays an SVG path over a picture, in that picture's pixels. */
  trace(id: string, over: Picture, path: string): void {
    const svg = this.element<SVGElement>(id);
    svg.setAttribute('viewBox', `0 0 ${over.width} ${over.height}`);
    svg.querySelector('path')!.setAttribute('d', path);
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
