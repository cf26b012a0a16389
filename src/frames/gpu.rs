//! A plan as data, for compute shaders to apply.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::outline::{Outline, Request};
use super::pass::Encoding;
use super::spec::{Color, OutputType, Spec};
use crate::error::{Result, fail};
use crate::geometry::{Orientation, Rect};
use crate::kernel::weights::{Arithmetic, Resampling, Table};
use crate::kernel::yuv;
use crate::pixels::{Arrangement, PixelFormat, Storage};
use crate::tensor::DType;
use crate::tensors::Mapping;

macro_rules! wgsl_type {
    ([$element:ident; $len:literal]) => {
        concat!("array<", stringify!($element), ", ", $len, ">")
    };
    ($name:ident) => {
        stringify!($name)
    };
}

/// Declares constants and structs in Rust, and the same in WGSL as the text `DECLARATIONS`. Every field is made of
/// 32-bit words, so both languages lay them out alike. What follows a struct in brackets is only in WGSL.
macro_rules! shared_with_wgsl {
    (
        $(const $constant:ident = $value:literal;)*
        $($(#[$about:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:tt,)* } $([$tail:literal])?)*
    ) => {
        $(const $constant: i32 = $value;)*

        $($(#[$about])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        struct $name {
            $($(#[$doc])* $field: $type,)*
        })*

        const DECLARATIONS: &str = concat!(
            $("const ", stringify!($constant), " = ", $value, ";\n",)*
            $("struct ", stringify!($name), " { ", $(stringify!($field), ": ", wgsl_type!($type), ", ",)* $($tail,)? "}\n",)*
        );
    };
}

shared_with_wgsl! {
    // The kinds of `Arithmetic`.
    const BYTES = 0;
    const LINEAR = 1;
    const EXACT = 2;
    const MEAN = 3;
    const ROUNDED_FLOAT = 4;
    const FLOAT = 5;

    // The length of a `Window` in `Program.tables`.
    const WINDOW_WORDS = 3;

    /// One output of a pass: its first input, where in `Program.tables` its weights start, and their count.
    struct Window { start: i32, weights: i32, taps: i32, }

    struct Area { x: i32, y: i32, width: i32, height: i32, }

    /// Where the samples of red, green, blue or alpha (or Y, U, V or alpha) lie in an uploaded buffer, in bytes.
    struct Component { offset: i32, stride: i32, step: i32, shift_x: u32, shift_y: u32, }

    /// How one channel of the output is made. `pad`, `fill` and `elements` are the bits of finished elements.
    struct Channel { plane: i32, pad: u32, fill: u32, divisor: f32, mean: f32, deviation: f32, elements: [u32; 256], }

    struct Program {
        /// Always 0. Shaders XOR with it to stop a multiplication and an addition from being fused.
        zero: u32,
        arithmetic: i32,
        /// For `MEAN`.
        scale: f32,
        vertical_first: i32,
        first_shift: u32,
        second_shift: u32,
        /// The first pass makes this many outputs along each of the lines that the second pass reads.
        outputs: i32,
        first_line: i32,
        lines: i32,
        /// Where the second pass's table starts in `tables`.
        second_table: i32,
        width: u32,
        height: u32,
        roi: Area,
        content: Area,
        frame: Area,
        gray: i32,
        composite: i32,
        background: [i32; 3],
        is_yuv: i32,
        black: i32,
        luma: i32,
        vr: i32,
        ub: i32,
        ug: i32,
        vg: i32,
        components: [Component; 4],
        channel_count: u32,
        interleaved: i32,
        element_bytes: u32,
        channels: [Channel; 3],
    } ["tables: array<i32> "]
}

/// A spec compiled for one shape of input, for two compute passes that apply the tables which the CPU would.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuProgram {
    /// The dims of a batch of one.
    pub dims: [usize; 4],
    /// Where the picture lies in the tensor.
    pub mapping: Mapping,
    /// The contents of a storage buffer of the type `Program` in [`Self::WGSL`].
    pub words: Vec<i32>,
    /// The first pass makes this many outputs along each of this many lines.
    pub grid: [usize; 2],
    /// The size of the first pass's results.
    pub intermediate_bytes: u64,
}

impl GpuProgram {
    /// The declarations that a shader needs to read [`Self::words`].
    pub const WGSL: &str = DECLARATIONS;

    /// Works out the tables, and refuses what is past the limits.
    pub fn new(spec: &Spec, output: OutputType, request: &Request) -> Result<Self> {
        let (Outline { placement, resampling, corner: [x, y], input }, dims, mapping) =
            Outline::new(spec, output, request)?;
        let Resampling { horizontal, vertical, arithmetic, vertical_first } = &resampling;
        let (picture, encoding) = (request.picture, Encoding::new(spec, output, 3));
        if matches!(picture.format.arrangement, Arrangement::Yuv { bits: 9.., .. }) {
            fail!(Unsupported, "the GPU takes uploaded samples of 8 bits only");
        }
        if picture.orientation != Orientation::default() {
            fail!(Unsupported, "the GPU takes upright pictures only");
        }
        let (first, second) = if *vertical_first { (vertical, horizontal) } else { (horizontal, vertical) };
        let (outputs, lines) = (first.windows.len(), second.reach());
        let storage = picture.storage.unwrap_or_else(|| Storage::tight(picture.format, picture.size.rect()));
        let background = spec.background.filter(|_| picture.format.alpha);
        let [black, luma, vr, ub, ug, vg] = yuv::coefficients(picture.matrix, picture.full_range);
        let (kind, scale) = match *arithmetic {
            Arithmetic::Bytes => (BYTES, 0.0),
            Arithmetic::Linear => (LINEAR, 0.0),
            Arithmetic::Exact => (EXACT, 0.0),
            Arithmetic::Mean { scale } => (MEAN, scale),
            Arithmetic::Float { round } => (if round { ROUNDED_FLOAT } else { FLOAT }, 0.0),
        };
        let program = Program {
            zero: 0,
            arithmetic: kind,
            scale,
            vertical_first: (*vertical_first).into(),
            first_shift: first.shift,
            second_shift: second.shift,
            outputs: outputs as i32,
            first_line: lines.start,
            lines: lines.len() as i32,
            second_table: (WINDOW_WORDS as usize * outputs + first.weights.len()) as i32,
            width: placement.size.width as u32,
            height: placement.size.height as u32,
            roi: Area { x, y, ..input.rect().into() },
            content: placement.content.into(),
            frame: placement.frame.into(),
            gray: (spec.color == Color::Gray).into(),
            composite: background.is_some().into(),
            background: background.unwrap_or_default().map(i32::from),
            is_yuv: matches!(picture.format.arrangement, Arrangement::Yuv { .. }).into(),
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

        let mut words = bytemuck::cast_slice(bytemuck::bytes_of(&program)).to_vec();
        for table in [first, second] {
            push_table(&mut words, table);
        }
        let bytes_each = if *arithmetic == Arithmetic::Bytes { 4 } else { 12 };
        let intermediate_bytes = outputs as u64 * lines.len() as u64 * bytes_each;
        Ok(Self { dims, mapping, words, grid: [outputs, lines.len()], intermediate_bytes })
    }
}

/// Adds a table's windows, and then its weights.
fn push_table(words: &mut Vec<i32>, table: &Table) {
    let weights = words.len() - size_of::<Program>() / size_of::<i32>() + WINDOW_WORDS as usize * table.windows.len();
    for window in &table.windows {
        let (first_weight, taps) = ((weights + window.weights.start) as i32, window.weights.len() as i32);
        words.extend_from_slice(&bytemuck::cast::<_, [i32; WINDOW_WORDS as usize]>(Window {
            start: window.start,
            weights: first_weight,
            taps,
        }));
    }
    words.extend_from_slice(&table.weights);
}

impl From<Rect> for Area {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x as i32, y: y as i32, width: width as i32, height: height as i32 }
    }
}

impl Component {
    fn new(component: usize, format: PixelFormat, storage: &Storage) -> Self {
        let (plane, byte) = match format.arrangement {
            Arrangement::Gray => (0, 0),
            Arrangement::Packed { bgr: true, .. } if component < 3 => (0, 2 - component),
            Arrangement::Packed { .. } => (0, component),
            Arrangement::Yuv { interleaved: true, .. } if component == 2 => (1, 1),
            _ => (component, 0),
        };
        let (place, sampling) = (storage.planes[plane], format.sampling(plane));
        Self {
            offset: (place.offset + byte) as i32,
            stride: place.stride as i32,
            step: sampling.bytes as i32,
            shift_x: sampling.shift_x.into(),
            shift_y: sampling.shift_y.into(),
        }
    }
}

impl Channel {
    fn new(channel: usize, encoding: &Encoding) -> Self {
        let normalize = encoding.normalize[channel];
        Self {
            plane: encoding.planes[channel] as i32,
            pad: u32::from_le_bytes(encoding.pad[channel]),
            fill: u32::from_le_bytes(encoding.fill[channel]),
            divisor: normalize.divisor,
            mean: normalize.mean,
            deviation: normalize.std,
            elements: from_fn(|level| match encoding.dtype {
                DType::Float32 => encoding.table::<u32>(channel)[level],
                DType::Float16 => encoding.table::<u16>(channel)[level].into(),
                _ => level as u32,
            }),
        }
    }
}
