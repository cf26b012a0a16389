// Opening an inlined wasm. Base64 compresses badly, so one that was gzipped first travels a quarter smaller. Only that
// of `frames` is: unzipping adds 8 to 14 ms to start-up, and `tensorprep` also runs in browsers that cannot do it.

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function gunzip(gzipped: BufferSource): Promise<ArrayBuffer> {
  return new Response(new Response(gzipped).body!.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}
