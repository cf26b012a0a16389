//! The blank margins of a page, which Nougat cuts off.

use ndarray::ArrayRef3;

use super::gray::Luma;
use super::rgb::Rgb;
use crate::base::error::Result;
use crate::base::geometry::Rect;

/// The threshold below which a pixel is ink, after min-max normalising the page to 0..255.
const INK_THRESHOLD: usize = 200;

/// [`ink_bounds`], of a picture that is read row by row.
pub fn ink_bounds_of(picture: Rgb, luma: Luma) -> Rect {
    // The threshold depends on the page's minimum and maximum, which are known only at the end. So keep a bounding box
    // (left, top, right, bottom) for each grey value.
    const EMPTY: [usize; 4] = [usize::MAX, usize::MAX, 0, 0];
    let union = |a: [usize; 4], b: [usize; 4]| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])];
    let (mut bounds, mut row) = ([EMPTY; 256], picture.new_row());
    for y in 0..picture.size.height {
        for (x, &pixel) in picture.row(y, &mut row).iter().enumerate() {
            let bounds = &mut bounds[usize::from(luma.of(pixel))];
            *bounds = union(*bounds, [x, y, x + 1, y + 1]);
        }
    }
    let occurs = |bounds: &[usize; 4]| bounds[2] > 0;
    let darkest = bounds.iter().position(occurs).unwrap_or(0);
    let range = bounds.iter().rposition(occurs).unwrap_or(0) - darkest;
    // A uniform page is kept whole.
    let levels = (INK_THRESHOLD * range).div_ceil(255).max(1);
    let [left, top, right, bottom] = bounds[darkest..][..levels].iter().copied().fold(EMPTY, union);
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
