// The built-in picture: a balloon over hills.

/** Draws it as it is at `seconds`. */
export function drawScene<Canvas extends HTMLCanvasElement | OffscreenCanvas>(canvas: Canvas, seconds: number): Canvas {
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  const width = (100 * canvas.width) / canvas.height;
  context.setTransform(canvas.height / 100, 0, 0, canvas.height / 100, 0, 0);
  const ellipse = (color: string, x: number, y: number, rx: number, ry = rx) => {
    context.fillStyle = color;
    context.beginPath();
    context.ellipse(x, y, rx, ry, 0, 0, 2 * Math.PI);
    context.fill();
  };

  const sky = context.createLinearGradient(0, 0, 0, 75);
  for (const [at, color] of ['#27569f', '#79b4e3', '#fbd9a8'].entries()) sky.addColorStop(at / 2, color);
  context.fillStyle = sky;
  context.fillRect(0, 0, width, 100);
  ellipse('#fff3c4', width * 0.72, 52, 9);
  for (let cloud = 0; cloud < 4; cloud++) {
    const [x, y] = [((cloud * 53 + seconds * (2 + cloud)) % (width + 40)) - 20, 12 + ((cloud * 23) % 32)];
    for (const dx of [-6, 0, 6]) ellipse('#f2f6fc', x + dx, y + Math.abs(dx) / 4, 6, dx ? 2.6 : 4);
  }
  for (const [layer, color] of ['#6f8fb0', '#4c8a6a', '#2f6b3f', '#1c4528'].entries()) {
    context.fillStyle = color;
    context.beginPath();
    for (let x = 0; x <= width + 1; x++) {
      const along = x + seconds * (1 + 3 * layer) + 40 * layer;
      context.lineTo(x, 62 + 10 * layer + 5 * Math.sin(along / 17) + 2 * Math.sin(along / 6.3));
    }
    context.lineTo(width + 1, 100);
    context.lineTo(0, 100);
    context.fill();
  }

  const [x, y] = [width * (0.45 + 0.12 * Math.sin(seconds / 1.5)), 36 + 5 * Math.sin(seconds)];
  context.fillStyle = '#5a3a22';
  for (const dx of [-2.4, 2]) context.fillRect(x + dx, y + 14, 0.4, 8);
  context.fillRect(x - 3, y + 21, 6, 4.5);
  for (const [stripe, radius] of [15, 11.5, 7, 2.5].entries())
    ellipse(stripe % 2 ? '#ffd23f' : '#e03e36', x, y, radius, 17);
  return canvas;
}
