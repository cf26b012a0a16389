// Node has no `ImageData`, and `toImageData` and `maskToImageData` need one.
globalThis.ImageData ??= function (width, height) {
  return { width, height, data: new Uint8ClampedArray(4 * width * height) };
};
