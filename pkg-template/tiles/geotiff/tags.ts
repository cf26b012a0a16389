// The tags of a geotiff.js image, which versions 2 and 3 expose in different ways.

/** The part of a geotiff.js image that tells how it is stored. */
export interface TaggedImage {
  littleEndian: boolean;
  isTiled: boolean;
  fileDirectory: Directory3 | Directory2;
  getTileWidth(): number;
  getTileHeight(): number;
  getBlockHeight(y: number): number;
  getTileOrStrip(x: number, y: number, ...rest: unknown[]): Promise<{ data: ArrayBufferLike }>;
  getGeoKeys(): Record<string, unknown> | null;
}

/** Long tags are left in the file until they are loaded, and `getValue` throws for those. */
interface Directory3 {
  getValue(name: string): unknown;
  loadValueIndexed(name: string, index: number): Promise<unknown>;
}

type Directory2 = Record<string, unknown>;

/** The codes of the TIFF format that matter here. */
export const [JPEG, LERC, WEBP] = [7, 34887, 50001];
export const [CMYK, YCBCR, LAB] = [5, 6, 8];
export const [UNSIGNED, SIGNED, FLOAT] = [1, 2, 3];

/** How an image is stored. */
export interface Storage {
  bands: number;
  bits: number;
  /** `UNSIGNED`, `SIGNED` or `FLOAT`. Others are complex or undefined. */
  format: number;
  compression: number;
  photometric: number;
  predictor: number;
  /** Whether a block holds several bands, pixel by pixel. */
  interleaved: boolean;
  bigEndian: boolean;
  /** Whether the bits of each byte are stored lowest first. */
  reversedBits: boolean;
  /** Whether the blocks' offsets or byte counts are so many that geotiff.js 3 loads them lazily. */
  hasDeferredOffsets: boolean;
}

/** Reads tags by name. */
export class Tags {
  readonly image: TaggedImage;
  readonly #directory3?: Directory3;

  constructor(image: TaggedImage) {
    this.image = image;
    if (typeof image.fileDirectory.getValue === 'function') this.#directory3 = image.fileDirectory as Directory3;
  }

  get(name: string): unknown {
    return this.#directory3 ? this.#directory3.getValue(name) : (this.image.fileDirectory as Directory2)[name];
  }

  /** A tag of one number or several. A missing tag has none. */
  numbers(name: string): number[] {
    const value = this.get(name) ?? [];
    return typeof value === 'object' ? Array.from(value as ArrayLike<number>) : [Number(value)];
  }

  /** The value of missing pixels, if the file has one. Its tag is text, as C prints it. */
  nodata(): number | undefined {
    const text = this.get('GDAL_NODATA');
    return text === undefined ? undefined : Number.parseFloat(String(text).replace(/inf/i, 'Infinity'));
  }

  /** The bytes that a tile or a strip takes in the file. */
  async blockBytes(index: number): Promise<number> {
    const name = `${this.#tagPrefix}ByteCounts`;
    return Number(await (this.#directory3?.loadValueIndexed(name, index) ?? (this.get(name) as number[])[index]));
  }

  storage(bands: number): Storage {
    const first = (name: string, fallback: number) => this.numbers(name)[0] ?? fallback;
    return {
      bands,
      bits: first('BitsPerSample', 1),
      format: first('SampleFormat', UNSIGNED),
      compression: first('Compression', 1),
      photometric: first('PhotometricInterpretation', 1),
      predictor: first('Predictor', 1),
      interleaved: bands > 1 && first('PlanarConfiguration', 1) === 1,
      bigEndian: !this.image.littleEndian,
      reversedBits: first('FillOrder', 1) === 2,
      hasDeferredOffsets:
        this.#isDeferred(`${this.#tagPrefix}Offsets`) || this.#isDeferred(`${this.#tagPrefix}ByteCounts`),
    };
  }

  get #tagPrefix(): string {
    return this.image.isTiled ? 'Tile' : 'Strip';
  }

  #isDeferred(name: string): boolean {
    try {
      this.get(name);
      return false;
    } catch {
      return true;
    }
  }
}
