// What every app does: a 2x2 picture to a tensor, as text.
export async function tensorText({ init, Preprocessor }, wasm) {
  await init(wasm);
  const pixels = { data: Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), width: 2, height: 2, format: 'rgb' };
  const { dims, data } = await new Preprocessor({}).run(pixels);
  return `${dims.join('x')}: ${data.join(' ')}`;
}
