// Makes the decoder use a file's colour tags, by rewriting them in the bitstream. Firefox 153 converts frames to RGB by
// the bitstream's tags, or by BT.709 without any, and WebKitGTK 2.50 rescales frames by its pixel aspect ratio. Both
// ignore the `VideoDecoderConfig`.
import { VideoSampleSink, type EncodedPacket, type InputVideoTrack } from 'mediabunny';
import type { FrameFormat } from './frame-format.js';

/** mediabunny 1.66 has no public way to change the packets that a sink decodes, so this private method is wrapped. */
interface SinkInternals {
  _createDecoder?(...callbacks: unknown[]): Promise<{ decode(packet: EncodedPacket): void }>;
}

/**
 * Puts the colour tags in the decoder config of `track`. Returns its second argument, with `isMatrixInStream` false if
 * this version of mediabunny does not let packets be rewritten.
 */
export async function overrideDecoderConfig(track: InputVideoTrack, frameFormat: FrameFormat): Promise<FrameFormat> {
  const { tags, retagged } = frameFormat;
  const original = (await track.getDecoderConfig())!;
  const config = {
    ...original,
    description: retagged?.description ?? original.description,
    colorSpace: { ...original.colorSpace, matrix: tags.matrix, fullRange: tags.fullRange },
  };
  track.getDecoderConfig = async () => config;
  return '_createDecoder' in VideoSampleSink.prototype ? frameFormat : { ...frameFormat, isMatrixInStream: false };
}

export async function createSink(
  track: InputVideoTrack,
  { bitDepth, retagged }: FrameFormat,
): Promise<VideoSampleSink> {
  const sink = new VideoSampleSink(track, await decoderOptions(track, bitDepth));
  const internals = sink as unknown as SinkInternals;
  const createDecoder = internals._createDecoder?.bind(sink);
  if (!retagged || !createDecoder) return sink;
  internals._createDecoder = async (...callbacks) => {
    const decoder = await createDecoder(...callbacks);
    const decode = decoder.decode.bind(decoder);
    decoder.decode = (packet) =>
      decode(packet.type === 'key' ? packet.clone({ data: retagged.keyPacket(packet.data) }) : packet);
    return decoder;
  };
  return sink;
}

/** Asks for a software decoder where one in hardware might give other planes, or none. */
async function decoderOptions(
  track: InputVideoTrack,
  bitDepth: number,
): Promise<{ hardwareAcceleration?: 'prefer-software' }> {
  const software = { hardwareAcceleration: 'prefer-software' } as const;
  // @mediabunny/server 1.64 would take a GPU's decoder if it finds one. Its software decoders are those of PyAV.
  if (typeof VideoDecoder === 'undefined') return software;
  // In a browser, a hardware decoder's frames of more than 8 bits have no pixel format, so they cannot be copied.
  if (bitDepth <= 8) return {};
  const { supported } = await VideoDecoder.isConfigSupported({ ...(await track.getDecoderConfig())!, ...software });
  return supported ? software : {};
}
