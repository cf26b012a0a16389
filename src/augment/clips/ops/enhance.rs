//! Pillow's `ImageEnhance`: each result is `base + factor * (level - base)` in float32, truncated. `base` is what
//! Pillow calls the degenerate image.

use std::ops::Range;

use super::frame::{NeededPixels, PlanarFrame};
use crate::kernel::BLOCK;
use crate::kernel::color::luma;
use crate::simd::{F32x4, I16x8, U8x16};

/// Blends one pixel value.
pub fn blend(base: u8, level: u8, factor: f32) -> u8 {
    (f32::from(base) + factor * (f32::from(level) - f32::from(base))) as u8
}

#[inline(always)]
fn blend_block(base: [F32x4; 4], levels: U8x16, factor: f32) -> U8x16 {
    let levels = levels.to_f32();
    let blend = |i: usize| (base[i] + F32x4::splat(factor) * (levels[i] - base[i])).trunc().round();
    U8x16::narrow_i32([blend(0), blend(1), blend(2), blend(3)])
}

#[inline(always)]
fn load(bytes: &[u8], at: usize) -> U8x16 {
    U8x16::new(bytes[at..at + BLOCK].as_chunks().0[0])
}

/// Stores as much of `block` as fits `into`.
#[inline(always)]
fn store(into: &mut [u8], block: U8x16) {
    match into.first_chunk_mut() {
        Some(whole) => *whole = block.lanes(),
        None => into.copy_from_slice(&block.lanes()[..into.len()]),
    }
}

/// Splits `run` into blocks, the last of which may be partial.
fn blocks(run: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    run.clone().step_by(BLOCK).map(move |at| at..run.end.min(at + BLOCK))
}

#[inline(always)]
fn gray_at(frame: &PlanarFrame<'_>, at: usize) -> U8x16 {
    luma(load(frame.bytes, at), load(frame.bytes, frame.area() + at), load(frame.bytes, 2 * frame.area() + at))
}

/// The base of Contrast: the frame's mean grey, rounded.
pub fn mean_gray(frame: &PlanarFrame<'_>) -> u8 {
    let block_sum = |block: Range<usize>| {
        let mut gray = gray_at(frame, block.start);
        if block.len() < BLOCK {
            bytemuck::bytes_of_mut(&mut gray)[block.len()..].fill(0);
        }
        gray.add_pairwise().dot(I16x8::splat(1)).lanes().iter().sum::<i32>() as u64
    };
    (blocks(0..frame.area()).map(block_sum).sum::<u64>() as f64 / frame.area() as f64 + 0.5) as u8
}

/// Color, whose base is the pixel's grey.
pub fn color(frame: &mut PlanarFrame<'_>, needed: &NeededPixels, factor: f32) {
    let area = frame.area();
    for run in needed.runs(frame.size) {
        for block in blocks(run) {
            let base = gray_at(frame, block.start).to_f32();
            for plane in 0..3 {
                let at = plane * area + block.start;
                let blended = blend_block(base, load(frame.bytes, at), factor);
                store(&mut frame.bytes[at..][..block.len()], blended);
            }
        }
    }
}

/// Sharpness, whose base is `(8 neighbours + 5 * level + 6) / 13`. The outermost pixels stay as they are.
pub fn sharpness(from: &PlanarFrame<'_>, to: &mut PlanarFrame<'_>, needed: &NeededPixels, factor: f32) {
    let (size, width, area) = (from.size, from.size.width, from.area());
    for plane in 0..3 {
        let (from, to) = (&from.bytes[plane * area..], &mut to.bytes[plane * area..]);
        for run in needed.runs(size) {
            to[run.clone()].copy_from_slice(&from[run.clone()]);
            let row = run.start / width * width;
            if row == 0 || row + width == area {
                continue;
            }
            for block in blocks(run.start.max(row + 1)..run.end.min(row + width - 1)) {
                let levels = load(from, block.start);
                let [mut low, mut high] = levels.widen();
                [low, high] = [low * I16x8::splat(4) + I16x8::splat(6), high * I16x8::splat(4) + I16x8::splat(6)];
                for row in 0..3 {
                    let around = &from[block.start + row * width - width - 1..][..BLOCK + 2];
                    let [a, b, c] = [load(around, 0).widen(), load(around, 1).widen(), load(around, 2).widen()];
                    (low, high) = (low + a[0] + b[0] + c[0], high + a[1] + b[1] + c[1]);
                }
                let ([a, b], [c, d]) = (low.to_f32(), high.to_f32());
                // 1 / 13 is rounded up, so that exact multiples of 13 do not truncate to one less.
                let mean = |sum: F32x4| (sum * F32x4::splat(0.076_924)).trunc();
                let base = [mean(a), mean(b), mean(c), mean(d)];
                store(&mut to[block], blend_block(base, levels, factor));
            }
        }
    }
}
