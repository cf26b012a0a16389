//! A canvas's `ImageData`, for a wasm app that is written in Rust.

use ndarray::{Array3, ArrayRef3};
use web_sys::ImageData;
use web_sys::js_sys::{Reflect, Uint8ClampedArray};
use web_sys::wasm_bindgen::JsCast;

use crate::base::array::new_array;
use crate::base::error::{Error, ErrorKind, Result, fail};
use crate::base::geometry::Size;
use crate::base::tensor::Dims;

/// The pixels of an `ImageData`, as `[H, W, 4]` of RGBA.
///
/// ```no_run
/// use tensorprep::{Pixels, Preprocessor, Spec, from_image_data, to_image_data, to_rgba};
///
/// /// What the model sees of a canvas.
/// fn preview(image: &web_sys::ImageData) -> tensorprep::Result<web_sys::ImageData> {
///     let picture = from_image_data(image)?;
///     let frame = Preprocessor::new(Spec::imagenet())?.run(Pixels::try_from(&picture)?)?;
///     to_image_data(&to_rgba(&frame.tensor, &Spec::imagenet(), 0)?)
/// }
/// ```
pub fn from_image_data(image: &ImageData) -> Result<Array3<u8>> {
    let size = Size::new(image.width() as usize, image.height() as usize);
    size.check_picture(&"image")?;
    let Ok(data) = Reflect::get(image, &"data".into()).and_then(JsCast::dyn_into::<Uint8ClampedArray>) else {
        fail!(Unsupported, "`image` must have 8-bit pixels, but its pixel format is another");
    };
    let mut picture = new_array([size.height, size.width, 4])?;
    if data.length() as usize != picture.len() {
        fail!(
            InvalidArgument,
            "`image` has {} bytes, but {size} needs {}; was it transferred?",
            data.length(),
            picture.len()
        );
    }
    data.copy_to(picture.as_slice_mut().unwrap_or_default());
    Ok(picture)
}

/// A new `ImageData` of `[H, W, 4]` RGBA, in any memory order. It is a copy, so it outlives the array.
pub fn to_image_data(picture: &ArrayRef3<u8>) -> Result<ImageData> {
    let (height, width, 4) = picture.dim() else {
        fail!(InvalidArgument, "`picture` must have dims [H, W, 4], but has {}", Dims(picture.shape()));
    };
    Size::new(width, height).check_picture(&"picture")?;
    let data = Uint8ClampedArray::from(picture.as_standard_layout().as_slice().unwrap_or_default());
    ImageData::new_with_js_u8_clamped_array(&data, width as u32).map_err(|exception| {
        Error::new(ErrorKind::Unsupported, format_args!("no ImageData could be made: {exception:?}"))
    })
}
