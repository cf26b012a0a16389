// Decoding a wasm that is inlined in JavaScript. `scripts/build/wasm.mjs` says which wasms are gzipped.

export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

export function gunzip(gzipped: BufferSource): Promise<ArrayBuffer> {
  return new Response(new Response(gzipped).body!.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}
