//! The feature `web`, on a browser's own `ImageData`.

use js_sys::Uint8ClampedArray;
use tensorprep::ndarray::{Array3, array};
use tensorprep::*;
use wasm_bindgen_test::wasm_bindgen_test as test;
use web_sys::ImageData;

#[test]
fn image_data_becomes_an_array_and_a_tensor() {
    let bytes: Vec<u8> = (0..24).collect();
    let image = ImageData::new_with_js_u8_clamped_array(&Uint8ClampedArray::from(&bytes[..]), 3).unwrap();
    let picture = from_image_data(&image).unwrap();
    assert_eq!(picture, Array3::from_shape_vec((2, 3, 4), bytes).unwrap());
    let tensor = Preprocessor::new(Spec::default()).unwrap().run(Pixels::try_from(&picture).unwrap()).unwrap().tensor;
    assert_eq!(tensor, ndarray::Array4::from_shape_fn((1, 3, 2, 3), |(_, c, y, x)| (12 * y + 4 * x + c) as f32));
}

#[test]
fn an_array_in_any_order_becomes_image_data_that_outlives_it() {
    let mut picture = array![[[1, 2, 3, 4], [5, 6, 7, 8]]];
    let (wide, tall) =
        (to_image_data(&picture).unwrap(), to_image_data(&picture.view().permuted_axes([1, 0, 2])).unwrap());
    let mirrored = to_image_data(&picture.slice(ndarray::s![.., ..;-1, ..])).unwrap();
    picture.fill(0);
    assert_eq!((wide.width(), wide.height(), wide.data().0), (2, 1, vec![1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!((tall.width(), tall.height(), tall.data().0), (1, 2, vec![1, 2, 3, 4, 5, 6, 7, 8]));
    assert_eq!(mirrored.data().0, [5, 6, 7, 8, 1, 2, 3, 4]);
}

#[test]
fn other_shapes_and_pixel_formats_are_refused() {
    let error = to_image_data(&Array3::zeros((2, 2, 3))).unwrap_err();
    assert_eq!(error.message(), "`picture` must have dims [H, W, 4], but has [2, 2, 3]");
    assert_eq!(to_image_data(&Array3::zeros((0, 2, 4))).unwrap_err().kind(), ErrorKind::InvalidArgument);

    let made_by = |code| ImageData::from(js_sys::eval(code).unwrap());
    let floats = made_by("new ImageData(1, 1, { pixelFormat: 'rgba-float16' })");
    assert_eq!(from_image_data(&floats).unwrap_err().kind(), ErrorKind::Unsupported);
    let transferred = made_by("{ const image = new ImageData(1, 1); image.data.buffer.transfer(); image }");
    assert!(from_image_data(&transferred).unwrap_err().message().contains("transferred"));
}
