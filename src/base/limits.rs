//! Every limit on input, in one place. Input past one is refused as [too large](crate::ErrorKind::TooLarge).

/// The longest side of a picture, or of a map that is resized, in or out.
pub const SIDE: usize = 32_768;
/// The most pixels in a picture: 16,384 squared.
pub const PIXELS: u64 = 1 << 28;
/// The longest side between resizing and cropping, or of a raster that is resampled. Only a part is ever computed.
pub const RESIZED_SIDE: usize = 1 << 22;
/// The largest buffer or tensor in bytes, in or out. Offsets into it fit a 32-bit `usize` with room to spare.
pub const BYTES: usize = i32::MAX as usize;
/// The most memory that one call may work in, besides its input and its output.
pub const WORKING_BYTES: usize = 512 << 20;
/// The most axes in a tensor.
pub const RANK: usize = 6;
/// The most operations, and the most erased boxes, for one clip. Also the most colour jitter steps for one sample.
pub const CLIP_STEPS: usize = 64;
/// The most pictures or regions in a batch, or frames in a clip.
pub const BATCH: usize = 65_536;
/// The most classes in an argmax, whose labels are 16 bits. The last of those stands for no class.
pub const CLASSES: usize = 65_535;
/// The most numbers in a list that is held whole: coordinates, statistics or a permutation.
pub const NUMBERS: usize = 1 << 24;
/// The most statistics in a fitted scaler: enough for one for each sample of a 1080p frame.
pub const STATISTICS: usize = 1 << 23;
/// The most channels in a batch norm, or in a list of means.
pub const SCALED_CHANNELS: usize = 1 << 20;
/// The longest side of a raster, which is never held whole.
pub const RASTER_SIDE: usize = 1 << 30;
/// The longest side of a window or a padded tile. A few of its rows are in working memory at a time.
pub const TILE_SIDE: usize = 1 << 20;
/// The most bands in a raster, or channels in a stitcher.
pub const BANDS: usize = 65_536;
/// The most boxes, candidates of a detector, or shapes in one call.
pub const BOXES: usize = 1 << 20;
/// The most windows, scenes, files or views in a list.
pub const OBJECTS: usize = 1 << 22;
/// The most bytes that a stitcher holds at once. It is enough to stitch the largest tensor without a flush.
pub const STITCHED_BYTES: u64 = 1 << 32;
/// The most samples a second, in or out.
pub const SAMPLE_RATE: usize = 768_000;
/// The most samples of one channel in one call, before or after resampling: three hours at 48 kHz.
pub const SAMPLES: usize = BYTES / 4;
/// The most samples in a frame of a spectrogram, or from one frame to the next.
pub const FRAME_SAMPLES: usize = 65_536;
/// The most mel bands, and the most frames that are stacked into one step.
pub const MELS: usize = 2048;
/// The most bands in a step of sound: every bin of the longest frame, with two orders of deltas.
pub const SOUND_BANDS: usize = 3 * (FRAME_SAMPLES / 2 + 1);
/// The most zero crossings on each side of a resampler's sinc.
pub const ZERO_CROSSINGS: usize = 256;
/// The most steps that a delta is computed from.
pub const DELTA_WIDTH: usize = 255;
/// The most channels in a sound.
pub const SOUND_CHANNELS: usize = 64;
