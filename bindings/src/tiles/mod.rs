//! Rasters, their windows and their tiles.

mod cut;
mod pad;
mod stitch;
mod windows;
