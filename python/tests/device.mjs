// The built npm package as the Python tests call it: one JSON request a line in, and one answer a line out.
import { createInterface } from 'node:readline';
import * as audio from 'tensorprep/audio';
import * as tensorprep from 'tensorprep';

await tensorprep.init();
const bytesOf = (base64) => new Uint8Array(Buffer.from(base64, 'base64'));

const CALLS = {
  verify: ({ file }) => (file.class === 'AudioPreprocessor' ? audio : tensorprep).verify(file),
  picture({ file, data, dims: [height, width, channels] }) {
    const prep = new tensorprep.Preprocessor(tensorprep.fromExport(file));
    return prep.runSync({ data: bytesOf(data), width, height, channels });
  },
  size({ spec, width, height }) {
    const pixels = { data: new Uint8Array(width * height), width, height, channels: 1 };
    return new tensorprep.Preprocessor(spec).runSync(pixels).mapping.size;
  },
  async sound({ file, data, dims, sampleRate }) {
    const prep = await audio.AudioPreprocessor.create(audio.fromExport(file));
    const [samples, length] = [new Float32Array(bytesOf(data).buffer), dims.at(-1)];
    const channel = (_, index) => samples.subarray(index * length, (index + 1) * length);
    return prep.run({ data: Array.from({ length: samples.length / length }, channel), sampleRate });
  },
  statistics({ file, data, dims, method }) {
    const kind = file.class === 'Scaler' ? tensorprep.Scaler : tensorprep.BatchNorm2d;
    return kind.fromJSON(file)[method]({ data: new Float64Array(bytesOf(data).buffer), dims });
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  try {
    const { data, ...rest } = await CALLS[request.call](request);
    console.log(JSON.stringify({ ...rest, data: data && Buffer.from(data.buffer).toString('base64') }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error.code}: ${error.message}` }));
  }
}
