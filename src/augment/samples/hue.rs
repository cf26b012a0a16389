//! Hue rotation through HSV, with the same rounding at each step as torchvision's `adjust_hue`.

use bytemuck::cast;

use crate::simd::F32x4;

/// Shifts the hue of three `planes` of equal length by a fraction of the colour wheel. Their values run to 255 if
/// `is_uint8`, and else to 1.
pub fn shift_hue(planes: &mut [F32x4], shift: f32, is_uint8: bool) {
    let (reds, others) = planes.split_at_mut(planes.len() / 3);
    let (greens, blues) = others.split_at_mut(reds.len());
    let to_unit = F32x4::splat(if is_uint8 { 1.0 / 255.0 } else { 1.0 });
    let stored = |value: F32x4| if is_uint8 { (value * F32x4::splat(255.999)).trunc() } else { value };
    for ((red, green), blue) in reds.iter_mut().zip(greens).zip(blues) {
        let [hue, saturation, value] = to_hsv([*red * to_unit, *green * to_unit, *blue * to_unit]);
        let [r, g, b] = to_rgb(wrapped(hue + F32x4::splat(shift)), saturation, value);
        [*red, *green, *blue] = [stored(r), stored(g), stored(b)];
    }
}

#[inline(always)]
fn to_hsv([red, green, blue]: [F32x4; 3]) -> [F32x4; 3] {
    let one = F32x4::splat(1.0);
    let (most, least) = (red.max(green).max(blue), red.min(green).min(blue));
    let range = most - least;
    let saturation = range / if_above(most, least, most, one);
    let divisor = if_above(most, least, range, one);
    let [r, g, b] = [(most - red) / divisor, (most - green) / divisor, (most - blue) / divisor];
    let unless_red = if_above(most, green, g + F32x4::splat(4.0) - r, r + F32x4::splat(2.0) - b);
    let sector = if_above(most, red, unless_red, b - g);
    [wrapped(sector * F32x4::splat(1.0 / 6.0) + one), saturation, most]
}

#[inline(always)]
fn to_rgb(hue: F32x4, saturation: F32x4, top: F32x4) -> [F32x4; 3] {
    let (zero, one) = (F32x4::splat(0.0), F32x4::splat(1.0));
    // Rounding can leave a hue of exactly 1, which wraps around to the first of the six sectors.
    let sector = if_above(one, hue, hue * F32x4::splat(6.0), zero);
    let step = saturation * (sector - sector.trunc());
    let level = |fraction: F32x4| (fraction * top).max(zero).min(one);
    let (falling, rising, bottom) = (level(one - step), level(step + (one - saturation)), level(one - saturation));
    let before = |end: f32, then: F32x4, otherwise: F32x4| if_above(F32x4::splat(end), sector, then, otherwise);
    [
        before(1.0, top, before(2.0, falling, before(4.0, bottom, before(5.0, rising, top)))),
        before(1.0, rising, before(3.0, top, before(4.0, falling, bottom))),
        before(2.0, bottom, before(3.0, rising, before(5.0, top, falling))),
    ]
}

/// Each lane modulo 1.
#[inline(always)]
fn wrapped(turns: F32x4) -> F32x4 {
    let fraction = turns - turns.trunc();
    if_above(F32x4::splat(0.0), fraction, fraction + F32x4::splat(1.0), fraction)
}

/// `then` in the lanes where `value` is above `bound`, and `otherwise` in the rest.
#[inline(always)]
fn if_above(value: F32x4, bound: F32x4, then: F32x4, otherwise: F32x4) -> F32x4 {
    cast(value.if_above(bound, cast(then), cast(otherwise)))
}
