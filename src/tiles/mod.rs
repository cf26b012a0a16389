//! Rasters too large for a model: windows over them, padded tiles from them, and predictions stitched back together.

mod blend;
mod boxes;
mod converted;
mod cut;
mod mosaic;
mod pad;
mod pad_rows;
mod reduction;
mod resampled;
mod shape;
mod stitcher;
mod strips;
mod windows;

pub use blend::Blend;
pub use boxes::{MergeOptions, merge_boxes, merge_records};
pub use cut::{BandPick, Content, Cut, TileOptions, cut_mask, cut_tile};
pub use mosaic::{Flushed, Mosaic, StitcherOptions};
pub use pad::{PadOptions, Padding, pad_sample, pad_to};
pub use pad_rows::PadMode;
pub use resampled::{ResampleOptions, ResampledRaster, resample_raster};
pub use shape::{RasterShape, Window};
pub use stitcher::{StitchedRows, Stitcher};
pub use strips::{FloatBuffer, StripStore};
pub use windows::{Edge, Grid, GridOptions, RandomWindow, RandomWindowOptions, grid_windows, random_windows};
