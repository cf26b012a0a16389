//! The outlines of what a mask or a map of probabilities shows, and the rotated rectangles around them.
//!
//! `bitmap` thresholds the map, and `contours` follows its borders. `hull` and `rectangle` fit a rectangle to each, and
//! `means` scores those on the map. `find` joins the steps. Coordinates are the indices of pixels, as in OpenCV.

mod bitmap;
mod contours;
mod find;
mod hull;
mod means;
mod rectangle;
mod unclip;

pub use find::{Shape, ShapeOptions, Shapes, find_shapes};
