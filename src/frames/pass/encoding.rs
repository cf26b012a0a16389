//! Rows of levels to rows of output elements: channel order, normalisation, element type and layout.

use std::array::from_fn;

use bytemuck::{Pod, cast, cast_ref, cast_slice, cast_slice_mut};

use super::reader::Source;
use crate::frames::spec::{Layout, OutputType, Spec, Units};
use crate::kernel::color::GrayWeights;
use crate::kernel::store::{self, Normalizer};
use crate::normalize::ChannelNormalize;
use crate::simd::F32x4;
use crate::tensor::DType;

/// How each output channel is made.
pub struct Encoding {
    pub dtype: DType,
    pub channels: usize,
    /// Whether there are three channels side by side.
    pub interleaved: bool,
    /// The plane that feeds each channel.
    pub planes: [usize; 3],
    /// How the three planes first become one of grey, if they do.
    pub gray: Option<GrayWeights>,
    pub normalize: [ChannelNormalize; 3],
    /// For each channel, the finished element of each level from 0 to 255. Narrow elements fill only the start.
    tables: Box<[[F32x4; 64]; 3]>,
    /// For each channel, a faster way to the same elements.
    normalizers: [Option<Normalizer>; 3],
    /// For each channel, the element that pads, in the first bytes.
    pub pad: [[u8; 4]; 3],
    /// The same for what a small picture gains from the crop.
    pub fill: [[u8; 4]; 3],
}

impl Encoding {
    pub fn new(spec: &Spec, output: OutputType, source: &Source) -> Self {
        let planes = if source.late_gray.is_some() { 1 } else { source.planes };
        let (dtype, channels) = (output.dtype(), spec.color.channels());
        let normalize: [ChannelNormalize; 3] = from_fn(|channel| spec.normalize_of(channel));
        let element = |value: f32, normalize: ChannelNormalize| {
            let mut values = [F32x4::splat(value); 4];
            finish(&mut values, normalize, dtype);
            cast(values[0].lanes()[0])
        };
        let mut tables: Box<[[F32x4; 64]; 3]> = Box::new([cast(from_fn::<f32, 256, _>(|level| level as f32)); 3]);
        for (table, normalize) in tables.iter_mut().zip(normalize) {
            finish(table, normalize, dtype);
        }
        let normalizer = |channel: usize| Normalizer::matching(normalize[channel], cast_ref(&tables[channel]));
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
            gray: source.late_gray,
            normalize,
            tables,
            normalizers,
            pad: from_fn(pad),
            fill: from_fn(|channel| element(fill(channel), normalize[channel])),
        }
    }

    /// A channel's element for each level.
    pub fn table<T: Pod>(&self, channel: usize) -> &[T; 256] {
        &cast_slice(&self.tables[channel]).as_chunks().0[0]
    }

    /// Encodes whole levels into a row for each channel, or into one interleaved row. It does not make them grey.
    pub fn levels(&self, planes: [&[u8]; 3], into: [&mut [u8]; 3]) {
        let levels = self.planes.map(|plane| planes[plane]);
        match self.dtype {
            DType::Float32 if !self.interleaved => {
                for (channel, (levels, into)) in levels.into_iter().zip(into).enumerate().take(self.channels) {
                    let (table, into): (_, &mut [u32]) = (self.table(channel), cast_slice_mut(into));
                    match &self.normalizers[channel] {
                        Some(normalizer) => normalizer.apply(&levels[..into.len()], table, into),
                        None => store::look_up(&levels[..into.len()], table, into),
                    }
                }
            }
            DType::Float32 => self.look_up::<u32>(levels, into),
            DType::Float16 => self.look_up::<u16>(levels, into),
            _ => self.arrange(levels, into),
        }
    }

    /// The same for unrounded levels, which it overwrites. All three `planes` must have room for a row.
    pub fn floats(&self, mut planes: [&mut [F32x4]; 3], into: [&mut [u8]; 3]) {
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
            finish(planes[order[channel]], self.normalize[channel], self.dtype);
        }
        self.arrange(order.map(|plane| cast_slice(&*planes[plane])), into);
    }

    fn look_up<T: Pod>(&self, levels: [&[u8]; 3], into: [&mut [u8]; 3]) {
        if self.interleaved {
            return store::look_up_three(levels, from_fn(|c| self.table::<T>(c)), cast_slice_mut(into[0]));
        }
        for (channel, into) in into.into_iter().enumerate().take(self.channels) {
            let into: &mut [T] = cast_slice_mut(into);
            store::look_up(&levels[channel][..into.len()], self.table(channel), into);
        }
    }

    /// Lays out finished elements.
    fn arrange(&self, channels: [&[u8]; 3], into: [&mut [u8]; 3]) {
        match self.dtype {
            _ if !self.interleaved => {
                into.into_iter().zip(channels).for_each(|(into, from)| into.copy_from_slice(&from[..into.len()]));
            }
            DType::Float32 => store::interleave::<u32>(channels.map(cast_slice), cast_slice_mut(into[0])),
            DType::Float16 => store::interleave::<u16>(channels.map(cast_slice), cast_slice_mut(into[0])),
            _ => store::interleave::<u8>(channels, cast_slice_mut(into[0])),
        }
    }
}

/// Normalises levels and converts them in place. The elements end up packed at the front.
fn finish(values: &mut [F32x4], normalize: ChannelNormalize, dtype: DType) {
    store::normalize(values, normalize);
    match dtype {
        DType::Float16 => store::to_float16(values),
        DType::Uint8 => store::to_uint8(values),
        _ => {}
    }
}
