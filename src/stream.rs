//! The same work on data that is not in an array, such as a mapped file or another runtime's memory.
//!
//! Each call here pulls pieces from an [`Input`] and pushes pieces to an [`Output`], through a [`Scratch`] that the
//! caller keeps. Only RandAugment holds whole pictures, only saved state is read whole, and features of sound are held
//! whole only for a stage that needs them all. The rest of the crate is a thin layer over this.
//!
//! ```
//! # #[cfg(feature = "scaling")] {
//! use tensorprep::stream::{Buffer, DType, Input, Scratch, TensorRef, normalize};
//! use tensorprep::NormalizeOptions;
//!
//! /// The bytes 0, 51, 102 and so on, made as they are read.
//! struct Ramp;
//!
//! impl Buffer for Ramp {
//!     fn byte_len(&self) -> usize {
//!         3
//!     }
//! }
//!
//! impl Input for Ramp {
//!     fn read(&self, offset: usize, into: &mut [u8]) {
//!         into.iter_mut().zip(offset..).for_each(|(byte, index)| *byte = 51 * index as u8);
//!     }
//! }
//!
//! let (ramp, mut output) = (TensorRef::new("ramp", DType::Uint8, &[3], &Ramp)?, vec![0.0_f32; 3]);
//! normalize(&ramp, &NormalizeOptions::default(), &mut output, &mut Scratch::default())?;
//! assert_eq!(output, [0.0, 0.2, 0.4]);
//! # }
//! # Ok::<(), tensorprep::Error>(())
//! ```

pub use crate::base::buffer::{Buffer, Input, InputOutput, Output};
pub use crate::base::memory::{Scratch, check_room, zeroed};
pub use crate::base::tensor::{DType, TensorRef};
pub use crate::pixels::{Picture, Storage};

#[cfg(feature = "tensors")]
pub use crate::outputs::{
    InstanceMasks, PaintedMask, PixelMask, Resampler, Shapes, Store, decode_detr_of as decode_detr,
    decode_yolo_of as decode_yolo, nms_of as nms, records_from_source, records_of, records_to_source,
};

#[cfg(feature = "frames")]
pub use crate::frames::{
    GpuProgram, OverlayProgram, Plan, Preview, RegionsPlan, Request, Rgb, byte_gray_into, float_gray_into,
    ink_bounds_of, pose_crop_into,
};

#[cfg(feature = "scaling")]
pub use crate::scaling::{
    Channel, FitRef, Layer, SketchStore, StateEntry, StatelessScaler, channel_count, denormalize_into as denormalize,
    normalize_into as normalize,
};

#[cfg(feature = "augment")]
pub use crate::augment::{ClipJob, ClipRing, Part, PlaneCopy, RingState, draw_clip, draw_sample};

#[cfg(feature = "audio")]
pub use crate::audio::{AudioPlan, Inverse, Live, Piece, Recent, Sound};

#[cfg(feature = "decode")]
pub use crate::decode::{DecodeMode, FileFormat, ImageDecoder};

#[cfg(feature = "media")]
pub use crate::yuv::yuv_to_rgba_into;

#[cfg(feature = "tiles")]
pub use crate::tiles::{
    BandPick, Content, Cut, FloatBuffer, Flushed, Grid, Mosaic, Padding, RasterShape, ResampledRaster, StripStore,
    Window, merge_records,
};
