//! Runs RandAugment's steps on one frame, skipping the pixels that cannot reach the output.

use super::ops::affine::Transform;
use super::ops::lookup::{self, Lookup};
use super::ops::{Frame, Wanted, enhance};
use super::params::{Op, Step};
use crate::geometry::{Rect, Size};

/// The steps, with the pixels that are wanted before each and after the last.
pub struct Augmentation {
    steps: Vec<Step>,
    wanted: Vec<Wanted>,
}

impl Augmentation {
    /// Works backwards from the pixels that the resize reads.
    pub fn new(steps: &[Step], size: Size, last: Wanted) -> Self {
        let mut wanted = vec![last];
        for &step in steps.iter().rev() {
            let bounds = wanted[0].bounds();
            let before = match (step.op, transform(step, size)) {
                (_, Some(transform)) => Wanted::all_of(transform.source(bounds, size)),
                (Op::AutoContrast | Op::Equalize | Op::Contrast, _) => Wanted::all_of(size.rect()),
                (Op::Sharpness, _) => Wanted::all_of(Rect::spanning(
                    bounds.x.saturating_sub(1)..size.width.min(bounds.columns().end + 1),
                    bounds.y.saturating_sub(1)..size.height.min(bounds.rows().end + 1),
                )),
                _ => wanted[0].clone(),
            };
            wanted.insert(0, before);
        }
        Self { steps: steps.into(), wanted }
    }

    /// The part of the frame that must be there at the start.
    pub fn input(&self) -> Rect {
        self.wanted[0].bounds()
    }

    /// Augments `frame`, and returns whichever of the two holds the result.
    pub fn run<'a>(&self, mut frame: Frame<'a>, mut spare: Frame<'a>) -> Frame<'a> {
        let mut lookup = Lookup::new();
        for (&step, wanted) in self.steps.iter().zip(self.wanted.windows(2)) {
            let (Step { op, arg }, before, after) = (step, &wanted[0], &wanted[1]);
            let factor = arg as f32;
            match op {
                Op::AutoContrast => lookup.then_by_histogram(&frame, lookup::auto_contrast),
                Op::Equalize => lookup.then_by_histogram(&frame, lookup::equalize),
                Op::Invert => lookup.then(&|level| 255 - level),
                Op::Posterize => lookup.then(&|level| level & (0xff00_u32 >> arg as u32) as u8),
                Op::Solarize => lookup.then(&|level| if f64::from(level) < arg { level } else { 255 - level }),
                Op::SolarizeAdd => {
                    lookup.then(&|level| if level < 128 { level.saturating_add(arg as u8) } else { level })
                }
                Op::Brightness => lookup.then(&|level| enhance::blend(0, level, factor)),
                Op::Contrast => {
                    lookup.flush(&mut frame, before);
                    let base = enhance::mean_gray(&frame);
                    lookup.then(&|level| enhance::blend(base, level, factor));
                }
                Op::Color => {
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
        lookup.flush(&mut frame, &self.wanted[self.steps.len()]);
        frame
    }
}

/// The map of a step that moves pixels. Shears are anchored at the top left corner.
fn transform(Step { op, arg }: Step, size: Size) -> Option<Transform> {
    Some(match op {
        Op::Rotate => Transform::rotation(arg, size),
        Op::ShearX => Transform([1.0, arg, 0.0, 0.0, 1.0, 0.0]),
        Op::ShearY => Transform([1.0, 0.0, 0.0, arg, 1.0, 0.0]),
        Op::TranslateX => Transform([1.0, 0.0, arg, 0.0, 1.0, 0.0]),
        Op::TranslateY => Transform([1.0, 0.0, 0.0, 0.0, 1.0, arg]),
        _ => return None,
    })
}
