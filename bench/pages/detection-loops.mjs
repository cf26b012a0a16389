// What an app would write by hand after a detector, written with care: typed arrays that are reused, and memory that is
// read in order.

/** Greedy suppression of the boxes at `order`, which is by descending score. Gives the indices that are kept. */
export function suppress(boxes, labels, order, threshold, limit = Infinity) {
  const kept = [];
  const area = (i) => (boxes[4 * i + 2] - boxes[4 * i]) * (boxes[4 * i + 3] - boxes[4 * i + 1]);
  next: for (const i of order) {
    for (const j of kept) {
      if (labels[i] !== labels[j]) continue;
      const width = Math.min(boxes[4 * i + 2], boxes[4 * j + 2]) - Math.max(boxes[4 * i], boxes[4 * j]);
      if (width <= 0) continue;
      const height = Math.min(boxes[4 * i + 3], boxes[4 * j + 3]) - Math.max(boxes[4 * i + 1], boxes[4 * j + 1]);
      if (height > 0 && (width * height) / (area(i) + area(j) - width * height) > threshold) continue next;
    }
    if (kept.push(i) === limit) break;
  }
  return kept;
}

export function yoloDecoder(mapping, classes, count) {
  const [best, labels, corners] = [new Float32Array(count), new Uint16Array(count), new Float32Array(4 * count)];
  const { offsetX, offsetY, scaleX, scaleY, source } = mapping;
  const toX = (x) => Math.min(Math.max((x - offsetX) / scaleX, 0), source.width);
  const toY = (y) => Math.min(Math.max((y - offsetY) / scaleY, 0), source.height);
  return ({ data }) => {
    // From the threshold on, so that the branch is nearly never taken.
    best.fill(0.25);
    for (let label = 0, at = 4 * count; label < classes; label++) {
      for (let i = 0; i < count; i++, at++) {
        if (data[at] > best[i]) {
          best[i] = data[at];
          labels[i] = label;
        }
      }
    }
    const order = [];
    for (let i = 0; i < count; i++) {
      if (best[i] === 0.25) continue;
      for (let axis = 0; axis < 2; axis++) {
        corners[4 * i + axis] = data[axis * count + i] - data[(axis + 2) * count + i] / 2;
        corners[4 * i + axis + 2] = data[axis * count + i] + data[(axis + 2) * count + i] / 2;
      }
      order.push(i);
    }
    order.sort((a, b) => best[b] - best[a]);
    const indices = suppress(corners, labels, order, 0.7, 300);
    const boxes = new Float32Array(4 * indices.length).map((_, k) =>
      (k % 2 ? toY : toX)(corners[4 * indices[k >> 2] + (k % 4)]),
    );
    return { boxes, scores: indices.map((i) => best[i]), labels: indices.map((i) => labels[i]), indices };
  };
}

export function paintLabels({ data, dims: [height, width] }, palette) {
  const image = new ImageData(width, height);
  const [pixels, colors] = [new Uint32Array(image.data.buffer), new Uint32Array(palette.buffer)];
  for (let i = 0; i < data.length; i++) pixels[i] = colors[data[i]];
  return image;
}
