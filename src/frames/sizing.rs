//! The rules that choose the size of the resized picture. Each keeps its library's order of float operations.

use super::rounding::{Halves, Rounding};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::Size;
use crate::base::limits;

/// A rule for the resized size. No side falls below 1.
///
/// ```
/// use tensorprep::Sizing;
///
/// let detr = Sizing::ShortestEdge { length: 800, max_longest_edge: Some(1333), multiple_of: 1 };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sizing {
    /// The picture's own size, which a [`Snap`](crate::Snap) can then round.
    Original,
    /// Exactly this size, whatever the aspect ratio.
    Stretch(Size),
    /// This width. The height keeps the aspect ratio, and is rounded as in [`Self::Fit`].
    Width(usize),
    /// This height. The width keeps the aspect ratio, and is rounded as in [`Self::Fit`].
    Height(usize),
    /// The shorter side gets a length, and the longer one is truncated.
    ShortestEdge {
        /// The shorter side.
        length: usize,
        /// The most for the longer side, which wins over `length`.
        max_longest_edge: Option<usize>,
        /// Both sides are then rounded down to a multiple of this, as in YOLOS.
        multiple_of: usize,
    },
    /// The shorter side gets a length, and both are rounded to the nearest, as in ViLT.
    NearestShortestEdge {
        /// The shorter side.
        length: usize,
        /// The most for the longer side, which wins over `length`.
        max_longest_edge: Option<usize>,
        /// How ties are rounded.
        halves: Halves,
    },
    /// The longer side gets this length, and halves round up, as in SAM.
    LongestEdge(usize),
    /// The longer side gets this length, and the shorter one is truncated, as by torchvision's `max_size` alone.
    TruncatedLongestEdge(usize),
    /// The largest size inside a box.
    Fit {
        /// The box.
        bounds: Size,
        /// Whether a smaller picture grows.
        upscale: bool,
    },
    /// The same, but a picture that would shrink stays as it is.
    UpscaleToFit(Size),
    /// A larger picture is divided by the ratio that makes it fit this box, and truncated, as in Pixtral.
    Shrink(Size),
    /// Rounds both sides to the nearest multiple, and rescales if the area is then outside a range: Qwen2-VL's
    /// `smart_resize`.
    Area {
        /// The fewest pixels.
        min: usize,
        /// The most pixels.
        max: usize,
        /// Each side is a multiple of this.
        multiple_of: usize,
        /// How many frames of this size share the pixels.
        frames: usize,
    },
    /// The smallest size that covers a box.
    Cover(Size),
    /// The same, but a picture that would shrink stays as it is.
    UpscaleToCover(Size),
    /// The same, but a picture that would grow stays as it is.
    DownscaleToCover(Size),
    /// Resizes towards a target, and rounds both sides to the nearest multiple, as in DPT.
    Near {
        /// The size to aim for.
        target: Size,
        /// Both axes take the scale that is nearer to 1.
        keep_aspect_ratio: bool,
        /// Each side is rounded to a multiple of this.
        multiple_of: usize,
    },
}

/// The rules that fit or cover a box, in one form.
#[derive(Clone, Copy)]
pub(crate) struct BoxRule {
    pub bounds: Size,
    pub covers: bool,
    pub upscale: bool,
    pub downscale: bool,
}

impl BoxRule {
    pub fn sizing(self) -> Sizing {
        let Self { bounds, covers, upscale, downscale } = self;
        match (covers, upscale, downscale) {
            (_, false, false) => Sizing::Original,
            (false, _, true) => Sizing::Fit { bounds, upscale },
            (false, true, false) => Sizing::UpscaleToFit(bounds),
            (true, true, true) => Sizing::Cover(bounds),
            (true, true, false) => Sizing::UpscaleToCover(bounds),
            (true, false, true) => Sizing::DownscaleToCover(bounds),
        }
    }

    /// The sides that `source` is scaled to, before they are rounded.
    pub(super) fn scaled(self, source: Size, rounding: Rounding) -> [f64; 2] {
        [source.width as f64, source.height as f64].map(|side| {
            let by_width = rounding.scale(side, source.width, self.bounds.width);
            let by_height = rounding.scale(side, source.height, self.bounds.height);
            let scaled = if self.covers { by_width.max(by_height) } else { by_width.min(by_height) };
            let is_allowed = if scaled > side { self.upscale } else { self.downscale };
            if is_allowed { scaled } else { side }
        })
    }
}

impl Sizing {
    /// torchvision's `Resize(length)`.
    pub const fn shortest_edge(length: usize) -> Self {
        Self::ShortestEdge { length, max_longest_edge: None, multiple_of: 1 }
    }

    pub(crate) fn box_rule(self) -> Option<BoxRule> {
        let (bounds, covers, upscale, downscale) = match self {
            Self::Fit { bounds, upscale } => (bounds, false, upscale, true),
            Self::UpscaleToFit(bounds) => (bounds, false, true, false),
            Self::Cover(bounds) => (bounds, true, true, true),
            Self::UpscaleToCover(bounds) => (bounds, true, true, false),
            Self::DownscaleToCover(bounds) => (bounds, true, false, true),
            _ => return None,
        };
        Some(BoxRule { bounds, covers, upscale, downscale })
    }

    /// Requires every number in the rule to be a possible side.
    pub(super) fn check(self) -> Result<()> {
        let lengths = match self {
            Self::Original => [1; 3],
            Self::Stretch(size)
            | Self::Shrink(size)
            | Self::Fit { bounds: size, .. }
            | Self::UpscaleToFit(size)
            | Self::Cover(size)
            | Self::UpscaleToCover(size)
            | Self::DownscaleToCover(size) => [size.width, size.height, 1],
            Self::NearestShortestEdge { length, max_longest_edge, .. } => [length, max_longest_edge.unwrap_or(1), 1],
            Self::Area { max, multiple_of, frames, .. } => [max.min(1), multiple_of, frames.min(1)],
            Self::ShortestEdge { length, max_longest_edge, multiple_of } => {
                [length, max_longest_edge.unwrap_or(1), multiple_of]
            }
            Self::Width(length)
            | Self::Height(length)
            | Self::LongestEdge(length)
            | Self::TruncatedLongestEdge(length) => [length, 1, 1],
            Self::Near { target, multiple_of, .. } => [target.width, target.height, multiple_of],
        };
        lengths.iter().try_for_each(|&length| check_count(&"resize.sizing", length, 1, limits::SIDE))
    }

    /// The size that `source` is resized to.
    pub(super) fn apply(self, source: Size, rounding: Rounding, min_edge: usize) -> Result<Size> {
        let sides = [source.width as f64, source.height as f64];
        let free_side = |side: f64, from: usize, to: usize| rounding.round(rounding.scale(side, from, to));
        let resized = match self {
            Self::Original => return Ok(source),
            Self::Stretch(size) => return Ok(size),
            Self::Width(width) => [width as f64, free_side(sides[1], source.width, width)],
            Self::Height(height) => [free_side(sides[0], source.height, height), height as f64],
            Self::Shrink(bounds) if bounds.contains(source) => return Ok(source),
            Self::Shrink(bounds) => {
                let ratio = (sides[0] / bounds.width as f64).max(sides[1] / bounds.height as f64);
                sides.map(|side| side / ratio)
            }
            Self::Area { min, max, multiple_of, frames } => {
                let min_multiples = (min_edge / multiple_of) as f64;
                smart_resize(sides, [min as f64, max as f64], multiple_of as f64, frames as f64, min_multiples)
            }
            Self::NearestShortestEdge { length, max_longest_edge, halves } => {
                let (short, long) = (sides[0].min(sides[1]), sides[0].max(sides[1]));
                let scaled = |side: f64| if side == short { length as f64 } else { side * (length as f64 / short) };
                let cap = max_longest_edge.map_or(1.0, |longest| (longest as f64 / scaled(long)).min(1.0));
                let round = |side: f64| if halves == Halves::Up { side + 0.5 } else { side.round_ties_even() };
                sides.map(|side| round(scaled(side) * cap))
            }
            Self::Fit { .. }
            | Self::UpscaleToFit(_)
            | Self::Cover(_)
            | Self::UpscaleToCover(_)
            | Self::DownscaleToCover(_) => {
                self.box_rule().map_or(sides, |rule| rule.scaled(source, rounding)).map(|side| rounding.round(side))
            }
            Self::ShortestEdge { length, max_longest_edge, multiple_of } => {
                let longest = max_longest_edge.map_or(f64::INFINITY, |longest| longest as f64);
                let multiple = multiple_of as f64;
                // Only YOLOS rounds this rule to a multiple, so that selects its variant.
                let always_rescale_portrait = multiple > 1.0;
                let sides = shortest_edge(sides, length as f64, longest, rounding, always_rescale_portrait);
                sides.map(|side| (side / multiple).floor().max(1.0) * multiple)
            }
            Self::LongestEdge(length) => sides.map(|side| side * (length as f64 / sides[0].max(sides[1])) + 0.5),
            Self::TruncatedLongestEdge(length) => sides.map(|side| length as f64 * side / sides[0].max(sides[1])),
            Self::Near { target, keep_aspect_ratio, multiple_of } => {
                let scales = match [target.width as f64 / sides[0], target.height as f64 / sides[1]] {
                    [x, y] if keep_aspect_ratio => [if (1.0 - x).abs() < (1.0 - y).abs() { x } else { y }; 2],
                    scales => scales,
                };
                let multiple = multiple_of as f64;
                [0, 1].map(|axis| (scales[axis] * sides[axis] / multiple).round_ties_even().max(1.0) * multiple)
            }
        };
        let [width, height] = resized.map(|side| (side as usize).max(1));
        let (resized, limit) = (Size { width, height }, limits::RESIZED_SIDE);
        if !Size::square(limit).contains(resized) {
            fail!(TooLarge, "`resize` would turn {source} into {resized}, past the limit of {limit} a side");
        }
        Ok(resized)
    }
}

/// Qwen2-VL's `smart_resize`. Each side is raised to at least `min_multiples` multiples before the area is compared.
fn smart_resize(sides: [f64; 2], [min, max]: [f64; 2], multiple: f64, frames: f64, min_multiples: f64) -> [f64; 2] {
    let nearest = sides.map(|side| (side / multiple).round_ties_even().max(min_multiples));
    let (pixels, rounded) = (frames * sides[0] * sides[1], frames * nearest[0] * nearest[1] * multiple * multiple);
    let multiples = if rounded > max {
        sides.map(|side| (side / (pixels / max).sqrt() / multiple).floor())
    } else if rounded < min {
        sides.map(|side| (side * (min / pixels).sqrt() / multiple).ceil())
    } else {
        nearest
    };
    multiples.map(|count| count.max(1.0) * multiple)
}

/// Scales the shorter side to `length`, unless the longer one would then exceed `longest`.
fn shortest_edge(
    [width, height]: [f64; 2],
    length: f64,
    longest: f64,
    rounding: Rounding,
    always_rescale_portrait: bool,
) -> [f64; 2] {
    let (short, long) = (width.min(height), width.max(height));
    let (new_short, new_long) = if rounding == Rounding::Transformers {
        let exact = if long / short * length > longest { longest * short / long } else { length };
        // transformers keeps the size if the short side already matches. YOLOS's copy of that code takes the shortcut
        // only for landscape and square pictures.
        if short == exact.round_ties_even() && !(always_rescale_portrait && width < height) {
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
