#![cfg_attr(all(feature = "audio", feature = "augment", feature = "scaling", feature = "tiles"), doc = include_str!("../docs/rust.md"))]
//!
//! The crate re-exports [`ndarray`], so that a program need not match its version.
// The shared modules serve every feature, so with only some features parts of them go unused.
#![cfg_attr(
    not(all(feature = "scaling", feature = "augment", feature = "tiles", feature = "media", feature = "audio")),
    allow(dead_code, unused_imports)
)]

// Each group imports only the groups listed before it. `docs/architecture.md` has the map.
mod array;
mod buffer;
mod checks;
mod error;
mod geometry;
pub mod limits;
mod memory;
mod names;
mod normalize;
mod pixels;
mod rng;
mod tensor;
mod transform;

mod simd;

mod kernel;

mod probe;

#[cfg(feature = "tensors")]
mod tensors;

#[cfg(feature = "frames")]
mod frames;

#[cfg(feature = "audio")]
mod audio;
#[cfg(feature = "augment")]
mod augment;
#[cfg(feature = "media")]
mod media;
#[cfg(feature = "scaling")]
mod scaling;
#[cfg(feature = "tiles")]
mod tiles;

pub mod stream;

#[cfg(test)]
#[path = "../tests/rust/internal/mod.rs"]
mod tests;

pub use half::f16;
pub use ndarray;

pub use array::Element;
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Orientation, Rect, Size};
pub use names::Named;
pub use normalize::{Normalize, PerChannel};
pub use pixels::{Matrix, PixelFormat, Pixels, Plane};
pub use probe::{Probe, Tolerance, probe_noise};
pub use rng::randperm;
pub use transform::Transform;

#[cfg(feature = "tensors")]
pub use {
    kernel::weights::{Filter, Library},
    tensors::{
        CoordinateFormat, InterpolateOptions, MapOptions, Mapping, NO_CLASS, ToSourceOptions, argmax_to_source,
        from_source, interpolate, map_from_source, map_to_source, pixel_mask, threshold_to_source, to_source,
    },
};

#[cfg(feature = "frames")]
pub use {
    frames::{
        Align, Batch, Border, Color, Crop, Frame, Gray, Halves, Layout, Luma, Mirror, OddPixel, OutputElement,
        OutputType, Pad, PadTo, Patches, PoseCrop, Preprocessor, Region, Resize, Rounding, Sizing, Snap, Spec, Units,
        byte_gray, float_gray, ink_bounds, pose_crop, to_rgba,
    },
    kernel::weights::Blur,
};

#[cfg(feature = "scaling")]
pub use {
    kernel::moments::Summary,
    scaling::{
        BatchNorm2d, BatchNormOptions, BatchNormStateDict, Constant, Fit, Gradients, Mark, Mode, NormType,
        NormalizeOptions, Scaler, ScalerOptions, ScalerStateDict, Statistic, StatisticsOptions, denormalize, normalize,
    },
};

#[cfg(feature = "augment")]
pub use augment::{
    ClipBuffer, ClipLayout, ClipParams, ClipStep, ColorJitter, ColorOperation, ColorStep, Flip, Operation, RandAugment,
    SampleCrop, SampleJob, SampleKey, SampleOptions, SampleParams, SampleTransform, VideoTransform,
    VideoTransformOptions,
};

#[cfg(feature = "audio")]
pub use audio::{
    AudioLayout, AudioPreprocessor, AudioSpec, AudioStream, BandNormalize, Decibels, FbankLibrary, FbankOptions,
    FbankWindow, Features, Log, MelLibrary, MelNorm, MelOptions, MelPadding, MelScale, MelWindow, PadSteps, Reference,
    Standardize,
};

#[cfg(feature = "media")]
pub use media::{ChromaSiting, yuv_to_rgb};

#[cfg(feature = "tiles")]
pub use tiles::{
    Blend, Edge, GridOptions, MergeOptions, Metric, PadMode, PadOptions, RandomWindow, RandomWindowOptions,
    ResampleOptions, StitchedRows, Stitcher, StitcherOptions, TileOptions, cut_mask, cut_tile, grid_windows,
    merge_boxes, pad_sample, pad_to, random_windows, resample_raster,
};
