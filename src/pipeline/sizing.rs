//! The rules that choose the size of the resized picture. Each keeps its library's order of float operations.

use crate::data::Field;
use crate::error::{Result, fail};
use crate::geometry::Size;
use crate::limits;

/// Whose way of rounding sizes and crop offsets to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Half to even, as in torchvision and Ultralytics.
    Torchvision,
    /// Down, and DETR's rule for a longest edge.
    Transformers,
    /// Half to even, but dividing by a ratio where the others multiply, which differs at ties.
    Timm,
}

/// A rule for the resized size.
#[derive(Clone, Copy, Debug)]
pub enum Sizing {
    /// Exactly this.
    Stretch(Size),
    /// The shorter side gets a length, unless the longer would pass its own.
    ShortestEdge {
        /// The shorter side.
        length: usize,
        /// The most for the longer side.
        longest: Option<usize>,
        /// Both sides are then rounded down to a multiple of this, as in YOLOS.
        multiple: usize,
    },
    /// The longer side gets this length, and halves round up, as in SAM.
    LongestEdge(usize),
    /// The largest size inside a box.
    Fit {
        /// The box.
        bounds: Size,
        /// Whether a smaller picture grows.
        upscale: bool,
    },
    /// The smallest size that covers a box.
    Cover(Size),
    /// The multiples nearest to a size, as in DPT.
    Near {
        /// The size to aim for.
        target: Size,
        /// Both axes take the scale that is nearer to 1.
        keep_aspect: bool,
        /// Each side is rounded to a multiple of this.
        multiple: usize,
    },
}

/// Reads a size that is part of a spec, where a stray key is a mistake.
fn read_box(field: &Field) -> Result<Size> {
    field.only("width height")?;
    Size::read(field, limits::SIDE)
}

/// Reads a length in pixels, if it is given.
pub fn read_length(field: &Field, key: &str) -> Result<Option<usize>> {
    field.optional(key, |length| length.count(1, limits::SIDE))
}

impl Sizing {
    /// Reads the rule from `resize`, whose other keys must be those of the convention.
    pub(super) fn read(field: &Field) -> Result<Self> {
        field.only(
            "width height shortestEdge maxLongestEdge longestEdge fit upscale cover near keepAspectRatio multipleOf \
             like filter antialias",
        )?;
        let multiple = read_length(field, "multipleOf")?.unwrap_or(1);
        let (sizing, keys) = if let Some(length) = read_length(field, "shortestEdge")? {
            let longest = read_length(field, "maxLongestEdge")?;
            (Self::ShortestEdge { length, longest, multiple }, "shortestEdge maxLongestEdge multipleOf")
        } else if let Some(length) = read_length(field, "longestEdge")? {
            (Self::LongestEdge(length), "longestEdge")
        } else if let Some(bounds) = field.optional("fit", read_box)? {
            (Self::Fit { bounds, upscale: field.flag("upscale", true)? }, "fit upscale")
        } else if let Some(bounds) = field.optional("cover", read_box)? {
            (Self::Cover(bounds), "cover")
        } else if let Some(target) = field.optional("near", read_box)? {
            let keep_aspect = field.flag("keepAspectRatio", false)?;
            (Self::Near { target, keep_aspect, multiple }, "near keepAspectRatio multipleOf")
        } else {
            (Self::Stretch(Size::read(field, limits::SIDE)?), "width height")
        };
        field.only_of_rule(&format!("{keys} like filter antialias"))?;
        Ok(sizing)
    }

    /// The size that `source` is resized to.
    pub fn apply(self, source: Size, rounding: Rounding) -> Result<Size> {
        let sides = [source.width as f64, source.height as f64];
        let against = |size: Size| [size.width as f64 / sides[0], size.height as f64 / sides[1]];
        let to_box = |bounds: Size, inside: bool| {
            let [x, y] = against(bounds);
            let scale = if inside { x.min(y) } else { x.max(y) };
            match rounding {
                Rounding::Torchvision => sides.map(|side| (side * scale).round_ties_even()),
                Rounding::Transformers => sides.map(|side| side * scale),
                Rounding::Timm => {
                    let (x, y) = (sides[0] / bounds.width as f64, sides[1] / bounds.height as f64);
                    sides.map(|side| (side / if inside { x.max(y) } else { x.min(y) }).round_ties_even())
                }
            }
        };
        let resized = match self {
            Self::Stretch(size) => return Ok(size),
            Self::Fit { bounds, upscale: false } if bounds.holds(source) => return Ok(source),
            Self::Fit { bounds, .. } => to_box(bounds, true),
            Self::Cover(bounds) => to_box(bounds, false),
            Self::ShortestEdge { length, longest, multiple } => {
                let (longest, multiple) = (longest.map_or(f64::INFINITY, |longest| longest as f64), multiple as f64);
                let sides = shortest_edge(sides, length as f64, longest, rounding, multiple > 1.0);
                sides.map(|side| (side / multiple).floor().max(1.0) * multiple)
            }
            Self::LongestEdge(length) => sides.map(|side| side * (length as f64 / sides[0].max(sides[1])) + 0.5),
            Self::Near { target, keep_aspect, multiple } => {
                let scales = match against(target) {
                    [x, y] if keep_aspect => [if (1.0 - x).abs() < (1.0 - y).abs() { x } else { y }; 2],
                    scales => scales,
                };
                let multiple = multiple as f64;
                [0, 1].map(|axis| (scales[axis] * sides[axis] / multiple).round_ties_even().max(1.0) * multiple)
            }
        };
        let [width, height] = resized.map(|side| (side as usize).max(1));
        let (resized, limit) = (Size { width, height }, limits::RESIZED_SIDE);
        if !Size::square(limit).holds(resized) {
            fail!(TooLarge, "resize would turn {source} into {resized}, past the limit of {limit} a side");
        }
        Ok(resized)
    }
}

fn shortest_edge([width, height]: [f64; 2], length: f64, longest: f64, rounding: Rounding, yolos: bool) -> [f64; 2] {
    let (short, long) = (width.min(height), width.max(height));
    let (new_short, new_long) = if rounding == Rounding::Transformers {
        let exact = if long / short * length > longest { longest * short / long } else { length };
        // A short side that is already right leaves the picture alone. YOLOS checks that for landscapes only.
        if short == exact.round_ties_even() && !(yolos && width < height) {
            return [width, height];
        }
        (exact.round_ties_even(), (exact * long / short).trunc())
    } else {
        match (length * long / short).trunc() {
            too_long if too_long > longest => ((longest * length / too_long).trunc(), longest),
            new_long => (length, new_long),
        }
    };
    if width < height { [new_short, new_long] } else { [new_long, new_short] }
}
