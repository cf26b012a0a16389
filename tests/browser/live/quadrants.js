// A camera that films four flat colours, and a check of the example's canvas against them.
const COLORS = [
  [255, 160, 0],
  [200, 40, 40],
  [20, 200, 240],
  [250, 250, 122],
];
/** Resampling blends the matte this far from where the colours meet. */
const MARGIN = 4;

const camera = document.createElement('canvas');
setInterval(() => {
  const [context, { width, height }] = [camera.getContext('2d'), camera];
  for (const [index, color] of COLORS.entries()) {
    context.fillStyle = `rgb(${color})`;
    context.fillRect(((index % 2) * width) / 2, ((index >> 1) * height) / 2, width / 2, height / 2);
  }
}, 100);
MediaDevices.prototype.getUserMedia = async () => camera.captureStream();

/** The first thing that is wrong with the page's canvas. */
function faultOf(canvas, { width, height }) {
  if (canvas.width !== width || canvas.height !== height) return `the canvas is ${canvas.width}x${canvas.height}`;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(canvas, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  for (let at = 0; at < width * height; at++) {
    const [x, y] = [(at % width) - width / 2, Math.floor(at / width) - height / 2];
    if (Math.min(Math.abs(x), Math.abs(y)) < MARGIN) continue;
    const color = COLORS[Number(x > 0) + 2 * Number(y > 0)];
    const alpha = Math.max(0, color[0] - color[2]);
    const [actual, expected] = [data.subarray(4 * at, 4 * at + 4), [...color.map((level) => alpha && level), alpha]];
    // A canvas stores colours multiplied by alpha, and some browsers carry a canvas's stream as YUV.
    if (expected.some((level, index) => Math.abs(level - actual[index]) > 3)) return `${x}, ${y} is ${actual}`;
  }
}

/** Films at this size, until the page shows that or an error. */
window.show = async (width, height) => {
  Object.assign(camera, { width, height });
  for (const deadline = Date.now() + 90_000; ; await new Promise((resolve) => setTimeout(resolve, 100))) {
    const [error, fault] = [
      document.querySelector('[role=alert]').textContent,
      faultOf(document.querySelector('canvas'), camera),
    ];
    if (error || !fault || Date.now() > deadline) return error || fault || 'shown';
  }
};
