//! Converting rows of pixel values to output elements: channel order, normalisation, element type and layout.

use std::array::from_fn;

use bytemuck::{Pod, cast, cast_ref, cast_slice, cast_slice_mut};

use super::reader::Source;
use crate::base::normalize::ChannelNormalize;
use crate::base::tensor::DType;
use crate::frames::spec::{Layout, OutputType, Spec, Units};
use crate::kernel::color::GrayWeights;
use crate::kernel::convert::{self, Normalizer};
use crate::simd::F32x4;

/// How each output channel is made.
pub struct Encoding {
    pub dtype: DType,
    pub channels: usize,
    /// Whether the output has three interleaved channels.
    pub interleaved: bool,
    /// The plane that feeds each channel.
    pub planes: [usize; 3],
    /// The weights for converting the three planes to greyscale first, if they are converted.
    pub gray: Option<GrayWeights>,
    pub normalize: [ChannelNormalize; 3],
    /// For each channel, a lookup table from the 256 byte values to output elements. Elements of fewer than four bytes
    /// are packed at its start.
    lookup_tables: Box<[[F32x4; 64]; 3]>,
    /// For each channel, SIMD arithmetic that gives the same bits as the lookup table, if there is such.
    normalizers: [Option<Normalizer>; 3],
    /// For each channel, the padding element, in the first bytes.
    pub pad: [[u8; 4]; 3],
    /// The same for the crop's fill value, which surrounds a picture that is smaller than the crop.
    pub fill: [[u8; 4]; 3],
}

impl Encoding {
    pub fn new(spec: &Spec, output: OutputType, source: &Source) -> Self {
        let planes = if source.gray_after_resize.is_some() { 1 } else { source.planes };
        let (dtype, channels) = (output.dtype(), spec.color.channels());
        let normalize: [ChannelNormalize; 3] = from_fn(|channel| spec.normalize_of(channel));
        let element = |value: f32, normalize: ChannelNormalize| {
            let mut values = [F32x4::splat(value); 4];
            normalize_and_convert(&mut values, normalize, dtype);
            cast(values[0].lanes()[0])
        };
        let mut lookup_tables: Box<[[F32x4; 64]; 3]> =
            Box::new([cast(from_fn::<f32, 256, _>(|level| level as f32)); 3]);
        for (table, normalize) in lookup_tables.iter_mut().zip(normalize) {
            normalize_and_convert(table, normalize, dtype);
        }
        let normalizer = |channel: usize| Normalizer::matching(normalize[channel], cast_ref(&lookup_tables[channel]));
        let normalizers = if dtype == DType::Float32 { from_fn(normalizer) } else { [None; 3] };
        let pad = |channel| match &spec.pad {
            Some(pad) if pad.units == Units::Pixel => element(pad.value.get(channel) as f32, normalize[channel]),
            Some(pad) => element(pad.value.get(channel) as f32, ChannelNormalize::IDENTITY),
            None => [0; 4],
        };
        let fill = |channel| spec.crop.as_ref().map_or(0.0, |crop| crop.value.get(channel) as f32);
        Self {
            dtype,
            channels,
            interleaved: spec.layout == Layout::Nhwc && channels == 3,
            planes: from_fn(|channel| spec.color.reorder(channel) % planes),
            gray: source.gray_after_resize,
            normalize,
            lookup_tables,
            normalizers,
            pad: from_fn(pad),
            fill: from_fn(|channel| element(fill(channel), normalize[channel])),
        }
    }

    /// A channel's lookup table.
    pub fn lookup_table<T: Pod>(&self, channel: usize) -> &[T; 256] {
        &cast_slice(&self.lookup_tables[channel]).as_chunks().0[0]
    }

    /// Encodes 8-bit rows into a row for each channel, or into one interleaved row. It does not apply `gray`.
    pub fn encode_u8(&self, planes: [&[u8]; 3], into: [&mut [u8]; 3]) {
        let levels = self.planes.map(|plane| planes[plane]);
        match self.dtype {
            DType::Float32 if !self.interleaved => {
                for (channel, (levels, into)) in levels.into_iter().zip(into).enumerate().take(self.channels) {
                    let (table, into): (_, &mut [u32]) = (self.lookup_table(channel), cast_slice_mut(into));
                    match &self.normalizers[channel] {
                        Some(normalizer) => normalizer.apply(&levels[..into.len()], table, into),
                        None => convert::look_up(&levels[..into.len()], table, into),
                    }
                }
            }
            DType::Float32 => self.look_up::<u32>(levels, into),
            DType::Float16 => self.look_up::<u16>(levels, into),
            _ => self.arrange(levels, into),
        }
    }

    /// Encodes float rows, which it overwrites, and applies `gray`. All three `planes` must have room for a row.
    pub fn encode_f32(&self, mut planes: [&mut [F32x4]; 3], into: [&mut [u8]; 3]) {
        let mut order = self.planes;
        if order == [0; 3] {
            let [gray, green, blue] = &mut planes;
            if let Some(weights) = &self.gray {
                weights.apply(gray, green, blue);
            }
            green.copy_from_slice(gray);
            blue.copy_from_slice(gray);
            order = [0, 1, 2];
        }
        for channel in 0..self.channels {
            normalize_and_convert(planes[order[channel]], self.normalize[channel], self.dtype);
        }
        self.arrange(order.map(|plane| cast_slice(&*planes[plane])), into);
    }

    fn look_up<T: Pod>(&self, levels: [&[u8]; 3], into: [&mut [u8]; 3]) {
        if self.interleaved {
            return convert::look_up_interleaved(
                levels,
                from_fn(|c| self.lookup_table::<T>(c)),
                cast_slice_mut(into[0]),
            );
        }
        for (channel, into) in into.into_iter().enumerate().take(self.channels) {
            let into: &mut [T] = cast_slice_mut(into);
            convert::look_up(&levels[channel][..into.len()], self.lookup_table(channel), into);
        }
    }

    /// Copies converted elements into planar or interleaved rows.
    fn arrange(&self, channels: [&[u8]; 3], into: [&mut [u8]; 3]) {
        match self.dtype {
            _ if !self.interleaved => {
                into.into_iter().zip(channels).for_each(|(into, from)| into.copy_from_slice(&from[..into.len()]));
            }
            DType::Float32 => convert::interleave::<u32>(channels.map(cast_slice), cast_slice_mut(into[0])),
            DType::Float16 => convert::interleave::<u16>(channels.map(cast_slice), cast_slice_mut(into[0])),
            _ => convert::interleave::<u8>(channels, cast_slice_mut(into[0])),
        }
    }
}

/// Normalises values and converts them to `dtype` in place. The elements end up packed at the front.
fn normalize_and_convert(values: &mut [F32x4], normalize: ChannelNormalize, dtype: DType) {
    convert::normalize(values, normalize);
    match dtype {
        DType::Float16 => convert::to_float16(values),
        DType::Uint8 => convert::to_uint8(values),
        _ => {}
    }
}
