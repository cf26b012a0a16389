//! Serialising geometry and weight tables into the storage buffer that the shaders read.

use std::array::from_fn;

use bytemuck::cast_slice;

use super::layout::{self, Area, Channel, Component, Program};
use super::tables::{PositionTable, push_table, warp_filter};
use crate::base::error::Result;
use crate::base::geometry::Rect;
use crate::frames::pass::{Encoding, Source, strips};
use crate::frames::resize_plan::{Request, ResizePlan};
use crate::frames::spec::{OutputType, Spec};
use crate::kernel::color::GrayWeights;
use crate::kernel::warp::Warp;
use crate::kernel::weights::{Arithmetic, Resampling};
use crate::kernel::yuv;
use crate::outputs::Mapping;
use crate::pixels::{Arrangement, Storage};

/// A spec compiled for one shape of input, for two compute passes that apply the tables which the CPU would.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuProgram {
    /// The dims of a batch of one.
    pub dims: [usize; 4],
    /// Where the picture lies in the tensor. If it has a transform and there is nothing to [`rectify`](Self::rectify),
    /// a warp takes the place of the first pass.
    pub mapping: Mapping,
    /// Where the shaders expect the input's bytes.
    pub storage: Storage,
    /// The contents of a storage buffer of the type `Program` in [`Self::WGSL`]. The first word is 0: replace it with
    /// the picture's index in its batch.
    pub words: Vec<i32>,
    /// The extent of the first pass: the outputs in a line, and the number of lines.
    pub grid: [usize; 2],
    /// The size of the first pass's results.
    pub intermediate_bytes: u64,
    /// For a quad that is cut out at its own size, the program that reads the picture. Run only its warp, and give the
    /// results to this program as its input's bytes.
    pub rectify: Option<Box<GpuProgram>>,
}

impl GpuProgram {
    /// The declarations that a shader needs to read [`Self::words`], or those of an
    /// [`OverlayProgram`](super::OverlayProgram).
    pub const WGSL: &str = layout::DECLARATIONS;

    /// Builds the tables, and refuses what is past the limits.
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<Self> {
        let (resize_plan, _, mapping) = ResizePlan::new(spec, output, request)?;
        Self::of_resize_plan(spec, output, &Source::new(spec, request.picture, None), &resize_plan, None, mapping)
    }

    /// With a `warp`, the resize tables must be the identity, so that they only copy its result.
    pub(crate) fn of_resize_plan(
        spec: &Spec,
        output: OutputType,
        source: &Source,
        resize_plan: &ResizePlan,
        warp: Option<Warp>,
        mapping: Mapping,
    ) -> Result<Self> {
        let ResizePlan { placement, corner: [x, y], input, .. } = *resize_plan;
        let Resampling { ref horizontal, ref vertical, arithmetic, vertical_first } = resize_plan.resampling;
        let (first, second) = if vertical_first { (vertical, horizontal) } else { (horizontal, vertical) };
        let (outputs, lines) = (first.windows.len(), second.input_range());

        let picture = source.picture;
        let read = input.clamp_rect(horizontal.input_range(), vertical.input_range());
        let (left, top) = (x + read.x as i32, y + read.y as i32);
        let read = picture.upright_size().clamp_rect(left..left + read.width as i32, top..top + read.height as i32);
        let storage = picture.storage_for(picture.stored_region(read));

        let mut tables = Vec::new();
        push_table(&mut tables, first);
        let second_table = tables.len() as i32;
        push_table(&mut tables, second);

        let encoding = Encoding::new(spec, output, source);
        let (gray, weights) = match (source.gray_before_resize, source.gray_after_resize) {
            (Some(weights), _) => (layout::BEFORE_RESIZE, weights),
            (_, Some(weights)) => (layout::AFTER_RESIZE, weights),
            _ => (0, GrayWeights::PILLOW),
        };
        let background = spec.background.filter(|_| picture.format.alpha);
        let [black, luma, vr, ub, ug, vg] = yuv::coefficients(picture.matrix, picture.full_range);
        let (kind, scale) = match arithmetic {
            Arithmetic::FixedPoint => (layout::FIXED_POINT, 0.0),
            Arithmetic::OpenCvLinear => (layout::OPENCV_LINEAR, 0.0),
            Arithmetic::WideFixedPoint => (layout::WIDE_FIXED_POINT, 0.0),
            Arithmetic::BoxMean { scale } => (layout::BOX_MEAN, scale),
            Arithmetic::Float { round } => (if round { layout::ROUNDED_FLOAT } else { layout::FLOAT }, 0.0),
        };
        let program = Program {
            index: 0,
            zero: 0,
            arithmetic: kind,
            scale,
            vertical_first: vertical_first.into(),
            first_shift: first.shift,
            second_shift: second.shift,
            outputs: outputs as i32,
            first_line: lines.start,
            lines: lines.len() as i32,
            second_table,
            warp: warp.as_ref().map_or(0, warp_filter),
            positions: tables.len() as i32,
            width: placement.size.width as u32,
            height: placement.size.height as u32,
            picture: picture.upright_size().rect().into(),
            roi: Area { x, y, ..input.rect().into() },
            content: placement.content.into(),
            frame: placement.frame.into(),
            gray,
            gray_terms: weights.terms,
            gray_truncates: weights.truncates.into(),
            composite: background.is_some().into(),
            background: background.unwrap_or_default().map(i32::from),
            border: source.border.map_or([-1; 3], |levels| levels.map(i32::from)),
            stored: storage.rect.into(),
            transpose: picture.orientation.transpose.into(),
            reverse_x: picture.orientation.reverse_x.into(),
            reverse_y: picture.orientation.reverse_y.into(),
            yuv_bits: if let Arrangement::Yuv { bits, .. } = picture.format.arrangement { bits.into() } else { 0 },
            black,
            luma,
            vr,
            ub,
            ug,
            vg,
            components: from_fn(|component| Component::new(component, picture.format, &storage)),
            channel_count: encoding.channels as u32,
            interleaved: encoding.interleaved.into(),
            element_bytes: encoding.dtype.size() as u32,
            channels: from_fn(|channel| Channel::new(channel, &encoding)),
        };

        let mut words = cast_slice(bytemuck::bytes_of(&program)).to_vec();
        words.extend_from_slice(&tables);
        if let Some(warp) = warp {
            push_positions(&mut words, &warp, placement.kept)?;
        }
        let bytes_each = if arithmetic == Arithmetic::FixedPoint { 4 } else { 12 };
        let intermediate_bytes = outputs as u64 * lines.len() as u64 * bytes_each;
        let (dims, grid) = (spec.dims(1, placement.size), [outputs, lines.len()]);
        Ok(Self { dims, mapping, storage, words, grid, intermediate_bytes, rectify: None })
    }
}

/// Appends the source position of each output in `kept`. Their rounding depends on the tiling, so this uses the same
/// tiles as the CPU.
fn push_positions(words: &mut Vec<i32>, warp: &Warp, kept: Rect) -> Result<()> {
    let mut positions = PositionTable::push(words, warp, kept)?;
    for strip in strips(kept) {
        warp.for_each_tile(strip, usize::MAX, &mut |tile, patch| positions.locate(tile, patch, None));
    }
    Ok(())
}
