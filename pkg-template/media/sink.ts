// A decoder that is told a file's colours. Firefox 153 converts frames to RGB by the stream's own tags, and by BT.709 if
// it has none, and WebKitGTK 2.50 rescales frames by the stream's pixel aspect. Both ignore the decoder's config.
import { VideoSampleSink, type EncodedPacket, type InputVideoTrack } from 'mediabunny';
import type { Look } from './look.js';

/** mediabunny 1.66 has no public way to change the packets that a sink decodes, so this one is wrapped. */
interface SinkInternals {
  _createDecoder?(...callbacks: unknown[]): Promise<{ decode(packet: EncodedPacket): void }>;
}

/** Changes the config that `track` gives each of its decoders. Gives the look as it will be once they have been told. */
export async function configure(track: InputVideoTrack, look: Look): Promise<Look> {
  const { tags, retagged } = look;
  const own = (await track.getDecoderConfig())!;
  const config = {
    ...own,
    description: retagged?.description ?? own.description,
    colorSpace: { ...own.colorSpace, matrix: tags.matrix, fullRange: tags.fullRange },
  };
  track.getDecoderConfig = async () => config;
  return '_createDecoder' in VideoSampleSink.prototype ? look : { ...look, isMatrixInStream: false };
}

export async function createSink(track: InputVideoTrack, { bitDepth, retagged }: Look): Promise<VideoSampleSink> {
  const sink = new VideoSampleSink(track, bitDepth > 8 ? await softwareIfAny(track) : {});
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

/** WebCodecs has no format for the deep planes of a hardware decoder, so they could not be read. */
async function softwareIfAny(track: InputVideoTrack): Promise<{ hardwareAcceleration?: 'prefer-software' }> {
  const software = { hardwareAcceleration: 'prefer-software' } as const;
  const { supported } = await VideoDecoder.isConfigSupported({ ...(await track.getDecoderConfig())!, ...software });
  return supported ? software : {};
}
