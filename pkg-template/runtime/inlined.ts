/** The bytes of an inlined wasm. It was gzipped before it became base64, since base64 itself compresses badly. */
export async function unpack(base64: string): Promise<BufferSource> {
  const text = atob(base64);
  const gzipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) gzipped[i] = text.charCodeAt(i);

  // A `Response` would collect the pieces in one line, but the first one that a page makes doubles the time of this.
  const { readable, writable } = new DecompressionStream('gzip');
  const [writer, reader] = [writable.getWriter(), readable.getReader()];
  const collect = async () => {
    // A gzip file ends with the length of its contents.
    const bytes = new Uint8Array(new DataView(gzipped.buffer).getUint32(gzipped.length - 4, true));
    for (let filled = 0; filled < bytes.length; ) {
      const piece = (await reader.read()).value!;
      bytes.set(piece, filled);
      filled += piece.length;
    }
    return bytes;
  };
  const [bytes] = await Promise.all([collect(), writer.write(gzipped), writer.close()]);
  return bytes;
}
