// The bits of a codec's header. Headers are short, so they are held as a string of 0 and 1, which is easy to splice.

export function toBits(value: number, width: number): string {
  return value.toString(2).padStart(width, '0');
}

/** The last byte is filled up with zeros. */
export function toBytes(bits: string): Uint8Array {
  return Uint8Array.from(bits.match(/.{1,8}/g) ?? [], (byte) => parseInt(byte.padEnd(8, '0'), 2));
}

export function concatenate(parts: Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

export class BitReader {
  readonly bits: string;
  position = 0;

  constructor(bytes: Uint8Array) {
    this.bits = Array.from(bytes, (byte) => toBits(byte, 8)).join('');
  }

  skip(width: number): void {
    this.position += width;
    if (this.position > this.bits.length) throw new Error('a header of its video stream is damaged');
  }

  read(width: number): number {
    this.skip(width);
    return parseInt(this.bits.slice(this.position - width, this.position) || '0', 2);
  }

  flag(): boolean {
    return this.read(1) === 1;
  }

  /** `ue(v)`, an unsigned Exp-Golomb code: as many bits follow its first 1 as there are zeros before it. */
  readUe(): number {
    let zeros = 0;
    while (!this.flag()) zeros++;
    return 2 ** zeros - 1 + this.read(zeros);
  }

  /** `se(v)`, a signed Exp-Golomb code. */
  readSe(): number {
    const code = this.readUe();
    return code % 2 ? (code + 1) / 2 : -code / 2;
  }

  /** Skips `count` Exp-Golomb codes, signed or unsigned. */
  skipExpGolomb(count: number): void {
    for (let index = 0; index < count; index++) this.readUe();
  }
}
