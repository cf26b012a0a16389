//! The blank margins of a page, which Nougat cuts off.

use ndarray::ArrayRef3;

use super::gray::Luma;
use super::rgb::Rgb;
use crate::error::Result;
use crate::geometry::Rect;

/// Ink is darker than this, once the levels of the page are stretched to fill 0 to 255.
const INK: usize = 200;

/// [`ink_bounds`], of a picture that is read row by row.
pub fn ink_bounds_of(picture: Rgb, luma: Luma) -> Rect {
    // What counts as ink is known only at the end, so each level keeps its own left, top, right and bottom.
    const NOWHERE: [usize; 4] = [usize::MAX, usize::MAX, 0, 0];
    let join = |a: [usize; 4], b: [usize; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    let (mut bounds, mut row) = ([NOWHERE; 256], picture.new_row());
    for y in 0..picture.size.height {
        for (x, &pixel) in picture.row(y, &mut row).iter().enumerate() {
            let bounds = &mut bounds[usize::from(luma.of(pixel))];
            *bounds = join(*bounds, [x, y, x + 1, y + 1]);
        }
    }
    let occurs = |bounds: &[usize; 4]| bounds[2] > 0;
    let darkest = bounds.iter().position(occurs).unwrap_or(0);
    let range = bounds.iter().rposition(occurs).unwrap_or(0) - darkest;
    // A page of one level is all kept.
    let levels = (INK * range).div_ceil(255).max(1);
    let [left, top, right, bottom] = bounds[darkest..][..levels].iter().copied().fold(NOWHERE, join);
    Rect::spanning(left..right, top..bottom)
}

/// The smallest rectangle around the dark pixels of `[H, W, 3]`, as Nougat's `crop_margin` finds it.
///
/// ```
/// use tensorprep::{Luma, Rect, ink_bounds, ndarray::{Array3, s}};
///
/// let mut page = Array3::from_elem((100, 80, 3), 255);
/// page.slice_mut(s![20..30, 10..70, ..]).fill(0);
/// assert_eq!(ink_bounds(&page, Luma::Pillow)?, Rect::new(10, 20, 60, 10));
/// # Ok::<(), tensorprep::Error>(())
/// ```
pub fn ink_bounds(picture: &ArrayRef3<u8>, luma: Luma) -> Result<Rect> {
    Rgb::of_array(picture, |rgb| Ok(ink_bounds_of(rgb, luma)))
}
