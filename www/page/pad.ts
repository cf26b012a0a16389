// A picture on which a point is moved by a pointer, a finger or the arrow keys.

const ARROWS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-2, 0],
  ArrowRight: [2, 0],
  ArrowUp: [0, -2],
  ArrowDown: [0, 2],
};

/**
 * Lets `pad` work two sliders, as the user would. They hold the point, in hundredths of the `viewBox` of the pad's SVG,
 * and keep it inside that.
 */
export function connectPad(pad: HTMLElement, sliders: [x: HTMLInputElement, y: HTMLInputElement]): void {
  const moveTo = (point: number[]) =>
    sliders.forEach((slider, axis) => {
      slider.valueAsNumber = point[axis];
      slider.dispatchEvent(new Event('input', { bubbles: true }));
    });
  const follow = ({ clientX, clientY }: PointerEvent) => {
    const svg = pad.querySelector('svg')!;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()!.inverse());
    const { width, height } = svg.viewBox.baseVal;
    moveTo([(100 * x) / width, (100 * y) / height]);
  };

  pad.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pad.setPointerCapture(event.pointerId);
    follow(event);
  };
  pad.onpointermove = (event) => {
    if (pad.hasPointerCapture(event.pointerId)) follow(event);
  };
  pad.onkeydown = (event) => {
    const step = ARROWS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(sliders.map((slider, axis) => slider.valueAsNumber + step[axis]));
  };
}
