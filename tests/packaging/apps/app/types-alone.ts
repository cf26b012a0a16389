// Uses that must compile with no other package's types.
import {
  Preprocessor,
  Scaler,
  Stitcher,
  normalize,
  presets,
  rasterFromGeoTiff,
  stack,
  type Clip,
  type GeoTiffImage,
  type Tensor,
} from 'tensorprep';
import * as audio from 'tensorprep/audio';
import * as frames from 'tensorprep/frames';
import { openVideo, readAudio } from 'tensorprep/media';
import { HuggingFaceProcessor } from 'tensorprep/transformers';
import { GpuPreprocessor } from 'tensorprep/webgpu';

declare const [video, device]: [HTMLVideoElement, Parameters<typeof GpuPreprocessor.create>[1]['device']];

const result = await new Preprocessor(presets.imagenet).run(video);
const fromGpu = await (await (await GpuPreprocessor.create(presets.yolo, { device })).run(video)).read();
const stitched = new Stitcher({ width: 1, height: 1 }, { channels: 1 }).result();
const results = [result, fromGpu, stitched, normalize(result), new Scaler().transform(result), stack([result])];
export const saved = new Blob(results.map(({ data }) => data));
postMessage(result, { transfer: [result.data.buffer] });

const { inputs } = await new HuggingFaceProcessor({}).run([video, video]);
export const patches = new Blob([inputs.pixel_values.data]);

const clip: Clip = (await openVideo(saved)).clip({ count: 16 });
export const batch = await new Preprocessor(presets.vjepa2).runBatch(clip);
export const sound = new Blob((await readAudio(saved)).data);

const listener = await audio.AudioPreprocessor.create({ ...audio.presets.desed, length: 160_000 });
declare const recorded: AudioBuffer | AudioData;
export const heard = [await listener.run(await readAudio(saved)), await listener.run(recorded)];
export const scaledMels = new Scaler().transform(listener.stream(48_000).push([new Float32Array(128)]));

declare const images: GeoTiffImage[];
export const rasters = [...images.map(rasterFromGeoTiff), rasterFromGeoTiff(images[0], { assumeNoNaN: true })];

// What is given to the package may be over any kind of buffer.
declare const anyFloats: Float32Array;
export const own: Tensor = { type: 'float32', data: anyFloats, dims: [1] };
normalize(own, { out: anyFloats });

// The two entries share their classes.
export const shared: Preprocessor = new frames.Preprocessor(frames.presets.clip);
