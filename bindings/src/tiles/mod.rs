//! Rasters, their windows and their tiles.

mod boxes;
mod cut;
mod pad;
mod resample;
mod stitch;
mod windows;
