#![cfg_attr(all(feature = "audio", feature = "augment", feature = "scaling", feature = "tiles"), doc = include_str!("../docs/rust.md"))]
//!
//! The crate re-exports [`ndarray`], so that a program need not match its version.
// The shared modules serve every feature, so with only some features parts of them go unused.
#![cfg_attr(
    not(all(
        feature = "decode",
        feature = "scaling",
        feature = "augment",
        feature = "tiles",
        feature = "media",
        feature = "audio"
    )),
    allow(dead_code, unused_imports, unused_macros)
)]

// Each group imports only the groups listed before it. `docs/architecture.md` has the map.
mod base;

mod pixels;

mod simd;

mod kernel;

#[cfg(feature = "tensors")]
mod outputs;

#[cfg(feature = "frames")]
mod frames;

#[cfg(feature = "audio")]
mod audio;
#[cfg(feature = "augment")]
mod augment;
#[cfg(feature = "decode")]
mod decode;
#[cfg(feature = "scaling")]
mod scaling;
#[cfg(feature = "tiles")]
mod tiles;
#[cfg(feature = "media")]
mod yuv;

pub mod formats;
#[cfg(feature = "web")]
mod web;

pub mod stream;

#[cfg(test)]
#[path = "../tests/rust/internal/mod.rs"]
mod tests;

pub use half::f16;
pub use ndarray;

pub use base::array::Element;
pub use base::error::{Error, ErrorKind, Result};
pub use base::geometry::{Orientation, Rect, Size};
pub use base::limits;
pub use base::names::Named;
pub use base::normalize::{Normalize, PerChannel};
pub use base::rng::randperm;
pub use base::transform::Transform;
pub use formats::probe::{Probe, Tolerance, probe_noise};
pub use pixels::{Matrix, PixelFormat, Pixels, Plane};

#[cfg(feature = "tensors")]
pub use {
    kernel::weights::{Filter, Library},
    outputs::{
        CoordinateFormat, CoordinateUnits, Detections, DetrOptions, DetrScores, InstanceMask, InterpolateOptions,
        MapOptions, Mapping, NO_CLASS, Paint, Shape, ShapeOptions, ToSourceOptions, YoloOptions, argmax_to_source,
        decode_detr, decode_yolo, find_shapes, from_source, instance_masks, interpolate, map_from_source,
        map_to_source, mask_to_rgba, nms, pixel_mask, threshold_to_source, to_source,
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
        BatchNorm2d, BatchNormOptions, BatchNormStateDict, Fit, Gradients, Mode, NormType, NormalizeOptions, Scaler,
        ScalerOptions, ScalerStateDict, SketchEntry, Statistic, StatisticsOptions, ZeroVariance, denormalize,
        normalize,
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
    AudioChunk, AudioLayout, AudioPreprocessor, AudioSpec, AudioStream, AudioWindow, BandNormalize, Channels, Decibels,
    Deltas, FbankLibrary, FbankOptions, FbankWindow, Features, Fill, FillMode, Load, Log, MelLibrary, MelNorm,
    MelOptions, MelPadding, MelScale, MelWindow, Mfcc, PadSteps, Reference, SincOptions, SincWindow, Standardize,
    StepMask, StftNorm, StftOptions,
};

#[cfg(feature = "decode")]
pub use decode::{StoredImage, StoredSamples, decode_image, decode_stored_image};

#[cfg(feature = "media")]
pub use yuv::{ChromaSiting, yuv_to_rgb};

#[cfg(feature = "tiles")]
pub use outputs::Metric;
#[cfg(feature = "tiles")]
pub use tiles::{
    Blend, Edge, GridOptions, MergeOptions, PadMode, PadOptions, RandomWindow, RandomWindowOptions, ResampleOptions,
    StitchedRows, Stitcher, StitcherOptions, TileOptions, cut_mask, cut_tile, grid_windows, merge_boxes, pad_sample,
    pad_to, random_windows, resample_raster,
};

#[cfg(any(feature = "frames", feature = "audio"))]
pub use formats::export::Export;

#[cfg(feature = "getrandom")]
pub use base::rng::random_seed;

#[cfg(feature = "web")]
pub use web::{from_image_data, to_image_data};
