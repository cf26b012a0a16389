//! fast_image_resize at its best: reused buffers, only the cropped region, no alpha work, then a lookup table to normalise.

use fast_image_resize::images::Image;
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Peer {
    resizer: Resizer,
    options: ResizeOptions,
    source: Image<'static>,
    resized: Image<'static>,
    tables: [[f32; 256]; 3],
    tensor: Vec<f32>,
}

#[wasm_bindgen]
impl Peer {
    /// `crop` is left, top, width and height in the source. `tables` has each channel's value for each level.
    #[wasm_bindgen(constructor)]
    pub fn new(width: u32, height: u32, side: u32, crop: &[f64], bicubic: bool, tables: &[f32]) -> Self {
        let filter = if bicubic { FilterType::CatmullRom } else { FilterType::Bilinear };
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(filter)).use_alpha(false);
        Self {
            resizer: Resizer::new(),
            options: options.crop(crop[0], crop[1], crop[2], crop[3]),
            source: Image::new(width, height, PixelType::U8x4),
            resized: Image::new(side, side, PixelType::U8x4),
            tables: std::array::from_fn(|channel| tables.as_chunks().0[channel]),
            tensor: vec![0.0; 3 * (side * side) as usize],
        }
    }

    /// Where the caller writes the pixels.
    pub fn source(&mut self) -> *mut u8 {
        self.source.buffer_mut().as_mut_ptr()
    }

    /// Where the tensor then is.
    pub fn run(&mut self) -> *const f32 {
        self.resizer.resize(&self.source, &mut self.resized, &self.options).unwrap();
        let pixels = self.resized.buffer().as_chunks::<4>().0;
        for (channel, plane) in self.tensor.chunks_exact_mut(pixels.len()).enumerate() {
            let table = &self.tables[channel % 3];
            plane.iter_mut().zip(pixels).for_each(|(value, pixel)| *value = table[usize::from(pixel[channel % 3])]);
        }
        self.tensor.as_ptr()
    }
}

/// The same buffers, for a caller in Rust.
impl Peer {
    pub fn pixels(&mut self) -> &mut [u8] {
        self.source.buffer_mut()
    }

    pub fn tensor(&self) -> &[f32] {
        &self.tensor
    }
}
