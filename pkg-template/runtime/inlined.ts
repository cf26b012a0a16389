/** The bytes of an inlined wasm. It was gzipped before it became base64, since base64 itself compresses badly. */
export function unpack(base64: string): Promise<ArrayBuffer> {
  const text = atob(base64);
  const gzipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) gzipped[i] = text.charCodeAt(i);
  return new Response(new Response(gzipped).body!.pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
}
