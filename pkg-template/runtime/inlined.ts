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

/**
 * A gzipped wasm from a chunk of its own, which every bundler and runtime can find. A service worker has no dynamic
 * `import`, so there it is the URL of the wasm's file.
 */
export function importOrFetch(chunk: () => Promise<{ default: string }>, file: () => URL): Promise<ArrayBuffer | URL> {
  return chunk().then(({ default: base64 }) => gunzip(fromBase64(base64)), file);
}
