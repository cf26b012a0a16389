// What the user is told of a file that cannot be read.
import { explaining, fileProblem, type Cause } from '../problem.js';

/** The words for one kind of file. Each follows the file's name. */
interface Faults {
  unreadable: string;
  unsupported: string;
}

const picture = (kinds: string): Faults => ({
  unreadable: `is damaged, or is not ${kinds} that this browser can read`,
  unsupported: 'is a kind of picture that this page cannot read. Save it as a JPEG or a PNG',
});

const FAULTS = {
  photo: picture('a picture'),
  raster: picture('a picture or a GeoTIFF'),
  tiff: {
    unreadable: 'starts as a TIFF does, but is cut off or damaged',
    unsupported: 'is stored in a way that this page cannot read. Save it as a plain TIFF with Deflate compression',
  },
  video: {
    unreadable: 'could not be read as a video: it is damaged, has only sound, or is not MP4, MOV, WebM or MKV',
    unsupported: 'is a kind of video that this page cannot read. Encode it anew as H.264 or VP9',
  },
} satisfies Record<string, Faults>;

/** Runs `read`, and blames any failure on the file. */
export function readingFile<T>(file: File, kind: keyof typeof FAULTS, read: () => Promise<T>): Promise<T> {
  const faultOf = ({ code, message }: Cause) => {
    if (file.size === 0) return 'is empty';
    if (code === 'too-large') return 'is too large for this page';
    // A compression that geotiff.js lacks fails as a damaged block does.
    return FAULTS[kind][code === 'unsupported' || /CCITT|LZMA|JPEG XL/.test(message) ? 'unsupported' : 'unreadable'];
  };
  return explaining((cause) => fileProblem(file, faultOf(cause)), read);
}
