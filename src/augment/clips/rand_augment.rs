//! Runs RandAugment's steps on one frame, skipping the pixels that cannot reach the output.

use super::ops::affine::AffineMap;
use super::ops::enhance;
use super::ops::frame::{NeededPixels, PlanarFrame};
use super::ops::lookup::{self, LookupTables};
use super::params::{ClipStep, Operation};
use crate::base::geometry::{Rect, Size};

/// The steps, with the pixels that are needed before each and after the last.
pub struct Augmentation {
    steps: Vec<ClipStep>,
    needed: Vec<NeededPixels>,
}

impl Augmentation {
    /// Works backwards from the pixels that the resize reads.
    pub fn new(steps: &[ClipStep], size: Size, last: NeededPixels) -> Self {
        let mut needed = vec![last];
        for &step in steps.iter().rev() {
            let bounds = needed[0].bounds();
            let before = match (step.op, transform(step, size)) {
                (_, Some(transform)) => transform.source(&needed[0], size),
                (Operation::AutoContrast | Operation::Equalize | Operation::Contrast, _) => {
                    NeededPixels::all_of(size.rect())
                }
                (Operation::Sharpness, _) => NeededPixels::all_of(Rect::spanning(
                    bounds.x.saturating_sub(1)..size.width.min(bounds.columns().end + 1),
                    bounds.y.saturating_sub(1)..size.height.min(bounds.rows().end + 1),
                )),
                _ => needed[0].clone(),
            };
            needed.insert(0, before);
        }
        Self { steps: steps.into(), needed }
    }

    /// The part of the frame that must be loaded.
    pub fn input(&self) -> Rect {
        self.needed[0].bounds()
    }

    /// Augments `frame`, alternating between it and `spare`, and returns whichever of the two holds the result.
    pub fn run<'a>(&self, mut frame: PlanarFrame<'a>, mut spare: PlanarFrame<'a>) -> PlanarFrame<'a> {
        let mut lookup = LookupTables::new();
        for (&step, needed) in self.steps.iter().zip(self.needed.windows(2)) {
            let (op, arg, before, after) = (step.op, step.arg.unwrap_or_default(), &needed[0], &needed[1]);
            let factor = arg as f32;
            match op {
                Operation::AutoContrast => lookup.compose_from_histogram(&frame, lookup::auto_contrast),
                Operation::Equalize => lookup.compose_from_histogram(&frame, lookup::equalize),
                Operation::Invert => lookup.compose(&|level| 255 - level),
                Operation::Posterize => lookup.compose(&|level| level & (0xff00_u32 >> arg as u32) as u8),
                Operation::Solarize => {
                    lookup.compose(&|level| if f64::from(level) < arg { level } else { 255 - level })
                }
                Operation::SolarizeAdd => {
                    lookup.compose(&|level| if level < 128 { level.saturating_add(arg as u8) } else { level })
                }
                Operation::Brightness => lookup.compose(&|level| enhance::blend(0, level, factor)),
                Operation::Contrast => {
                    lookup.flush(&mut frame, before);
                    let base = enhance::mean_gray(&frame);
                    lookup.compose(&|level| enhance::blend(base, level, factor));
                }
                Operation::Color => {
                    lookup.flush(&mut frame, before);
                    enhance::color(&mut frame, after, factor);
                }
                _ => {
                    lookup.flush(&mut frame, before);
                    match transform(step, frame.size) {
                        Some(transform) => transform.apply(&frame, &mut spare, after),
                        None => enhance::sharpness(&frame, &mut spare, after, factor),
                    }
                    (frame, spare) = (spare, frame);
                }
            }
        }
        lookup.flush(&mut frame, &self.needed[self.steps.len()]);
        frame
    }
}

/// The affine map of a geometric step. Shears are anchored at the top left corner.
fn transform(ClipStep { op, arg }: ClipStep, size: Size) -> Option<AffineMap> {
    let arg = arg?;
    Some(match op {
        Operation::Rotate => AffineMap::rotation(arg, size),
        Operation::ShearX => AffineMap([1.0, arg, 0.0, 0.0, 1.0, 0.0]),
        Operation::ShearY => AffineMap([1.0, 0.0, 0.0, arg, 1.0, 0.0]),
        Operation::TranslateX => AffineMap([1.0, 0.0, arg, 0.0, 1.0, 0.0]),
        Operation::TranslateY => AffineMap([1.0, 0.0, 0.0, 0.0, 1.0, arg]),
        _ => return None,
    })
}
