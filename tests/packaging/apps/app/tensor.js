// What every app does: a 2x2 picture to a tensor, as text.
export async function tensorText({ init, Preprocessor }, wasm) {
  await init(wasm);
  // A picture file, so that the decoders must load too.
  const file = new TextEncoder().encode('P3 2 2 255  1 2 3  4 5 6  7 8 9  10 11 12');
  const { data, dims } = await new Preprocessor({}).run(file);
  return `${dims.join('x')}: ${data.join(' ')}`;
}
