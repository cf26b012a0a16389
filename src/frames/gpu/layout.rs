//! The memory layout of the programs' storage buffers, declared once for Rust and for WGSL.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use crate::base::geometry::Rect;
use crate::base::tensor::DType;
use crate::frames::pass::Encoding;
use crate::pixels::{Arrangement, PixelFormat, Storage};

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
        $(pub const $constant: i32 = $value;)*

        $($(#[$about])*
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
        })*

        pub const DECLARATIONS: &str = concat!(
            $("const ", stringify!($constant), " = ", $value, ";\n",)*
            $("struct ", stringify!($name), " { ", $(stringify!($field), ": ", wgsl_type!($type), ", ",)* $($tail,)? "}\n",)*
        );
    };
}

shared_with_wgsl! {
    // The variants of `Arithmetic`. `Float` has two, with and without rounding.
    const FIXED_POINT = 0;
    const OPENCV_LINEAR = 1;
    const WIDE_FIXED_POINT = 2;
    const BOX_MEAN = 3;
    const ROUNDED_FLOAT = 4;
    const FLOAT = 5;

    // The filter of a warp. 0 means that there is no warp.
    const NEAREST = 1;
    const BILINEAR = 2;
    const BICUBIC = 3;

    // When RGB is converted to greyscale. 0 means never.
    const BEFORE_RESIZE = 1;
    const AFTER_RESIZE = 2;

    // How the elements of a model's output are encoded. 0 means unsigned integers.
    const SIGNED = 1;
    const FLOATING = 2;

    // What an overlay keeps of the resampled values. 0 means the values themselves.
    const ARGMAX = 1;
    const ABOVE = 2;

    // The `across` of a `Position` that the model did not see.
    const UNSEEN = -1;

    // The lengths of a `Window` and a `Position` in `Program.tables`.
    const WINDOW_WORDS = 3;
    const POSITION_WORDS = 4;

    /// The taps of one output of a pass: its first input, the offset of its weights in `Program.tables`, and their
    /// count.
    struct Window { start: i32, weights: i32, taps: i32, }

    /// The source position of one output of a warp: the pixel above and to the left of it, and the horizontal and
    /// vertical fraction.
    struct Position { x: i32, y: i32, across: f32, down: f32, }

    struct Area { x: i32, y: i32, width: i32, height: i32, }

    /// Where the samples of red, green, blue or alpha (or Y, U, V or alpha) lie in an uploaded buffer, in bytes.
    struct Component { offset: i32, stride: i32, step: i32, shift_x: u32, shift_y: u32, }

    /// One output channel. `elements` is the lookup table from 8-bit values to output elements. It, `pad` and `fill`
    /// hold the bit patterns of normalised elements.
    struct Channel { plane: i32, pad: u32, fill: u32, divisor: f32, mean: f32, deviation: f32, elements: [u32; 256], }

    struct Program {
        /// Which picture of its batch this is. It is left at 0, for the host to overwrite.
        index: u32,
        /// Always 0. Shaders XOR with it to stop a multiplication and an addition from being fused.
        zero: u32,
        arithmetic: i32,
        /// For `BOX_MEAN`.
        scale: f32,
        vertical_first: i32,
        first_shift: u32,
        second_shift: u32,
        /// The first pass computes this many outputs for each line (a row or a column) that the second pass reads.
        outputs: i32,
        first_line: i32,
        lines: i32,
        /// Where the second pass's table starts in `tables`.
        second_table: i32,
        /// The filter of a warp, which takes the place of the first pass, and where in `tables` its `Position`s start.
        warp: i32,
        positions: i32,
        width: u32,
        height: u32,
        /// The upright picture, and the region of interest that the windows are relative to, which may overhang it.
        picture: Area,
        roi: Area,
        content: Area,
        frame: Area,
        /// When RGB is converted to greyscale, and the `GrayWeights`.
        gray: i32,
        gray_terms: [f32; 4],
        gray_truncates: i32,
        composite: i32,
        background: [i32; 3],
        /// The constant border colour. Negative values mean that the edge is replicated.
        border: [i32; 3],
        /// The stored pixels that were uploaded, and the `Orientation` that makes them upright.
        stored: Area,
        transpose: i32,
        reverse_x: i32,
        reverse_y: i32,
        /// The bits of a YUV sample, or 0 for other formats.
        yuv_bits: u32,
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

    struct Overlay {
        /// Always 0, as in `Program`.
        zero: u32,
        /// The model's output: `classes` planes of this size. Taps are clamped to `input`, which leaves out padding.
        encoding: i32,
        element_bytes: u32,
        map_width: i32,
        map_height: i32,
        classes: i32,
        input: Area,
        /// The pixels of the source that the tables are for. The others get `fill`.
        covered: Area,
        fill: f32,
        /// The filter of a warp, whose `Position`s are at `first_table` in `tables`. Without one, the horizontal
        /// table is there, and the vertical one at `second_table`. Their windows are relative to `input`.
        warp: i32,
        first_table: i32,
        second_table: i32,
        reduce: i32,
        threshold: f32,
        /// The number of labels in the palette that starts `tables`, between two transparent entries. With 0, the mask
        /// scales the alpha of `color`, which is full at `opaque`.
        labels: i32,
        color: u32,
        opaque: f32,
    } ["tables: array<i32> "]
}

impl From<Rect> for Area {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x as i32, y: y as i32, width: width as i32, height: height as i32 }
    }
}

impl Component {
    pub fn new(component: usize, format: PixelFormat, storage: &Storage) -> Self {
        let (plane, byte) = match format.arrangement {
            Arrangement::Gray => (0, 0),
            Arrangement::Packed { bgr: true, .. } if component < 3 => (0, 2 - component),
            Arrangement::Packed { .. } => (0, component),
            Arrangement::Yuv { interleaved: true, .. } if component == 2 => (1, 1),
            _ => (component, 0),
        };
        let (layout, sampling) = (storage.planes[plane], format.sampling(plane));
        Self {
            offset: (layout.offset + byte) as i32,
            stride: layout.stride as i32,
            step: sampling.bytes as i32,
            shift_x: sampling.shift_x.into(),
            shift_y: sampling.shift_y.into(),
        }
    }
}

impl Channel {
    pub fn new(channel: usize, encoding: &Encoding) -> Self {
        let normalize = encoding.normalize[channel];
        Self {
            plane: encoding.planes[channel] as i32,
            pad: u32::from_le_bytes(encoding.pad[channel]),
            fill: u32::from_le_bytes(encoding.fill[channel]),
            divisor: normalize.divisor,
            mean: normalize.mean,
            deviation: normalize.std,
            elements: from_fn(|level| match encoding.dtype {
                DType::Float32 => encoding.lookup_table::<u32>(channel)[level],
                DType::Float16 => encoding.lookup_table::<u16>(channel)[level].into(),
                _ => level as u32,
            }),
        }
    }
}
