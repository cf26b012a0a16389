//! Tiles. A window or a canvas is checked once; JavaScript keeps it as words, and hands those back for each call.

use js_sys::{Array, Int32Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::SCRATCH;
use super::buffer::tensor;
use super::words::{UNUSED, Words, from_words, listed, to_words, with_fields};
use crate::buffer::{Input, Output, Scratch};
use crate::error::Result;
use crate::geometry::{Rect, Size};
use crate::tile::{Canvas, Cut, Grid, Padded, Scatter, Shape, Strips, Window};

#[inline(never)]
fn with_scratch(work: &mut dyn FnMut(&mut Scratch) -> Result<()>) -> Result<()> {
    SCRATCH.with_borrow_mut(work)
}

/// The height and width of [`Padded`], which is written too if there is an `output`. `sizes` holds the `size`, and for
/// a mask that of its `image`.
#[wasm_bindgen]
pub fn pad(
    name: &str,
    header: JsValue,
    bytes: &Uint8Array,
    sizes: JsValue,
    options: JsValue,
    mut output: Option<Uint8Array>,
) -> Words {
    let tensor = tensor(name, header, bytes)?;
    with_fields(("", sizes), ("options", options), &mut |sizes, options| {
        let padded = Padded::new(&tensor, sizes, options)?;
        if let Some(output) = &mut output {
            with_scratch(&mut |scratch| padded.write(output, scratch))?;
        }
        Ok(to_words(&[padded.size().height, padded.size().width]))
    })
}

/// A [`Grid`] as the width, the height, the number of columns, the columns and the rows.
#[wasm_bindgen]
pub fn grid(raster: JsValue, options: JsValue) -> Words {
    with_fields(("raster", raster), ("options", options), &mut |raster, options| {
        let grid = Grid::new(raster, options)?;
        listed(&[grid.size.width, grid.size.height, grid.columns()], grid.offset_count(), &mut |offsets| {
            grid.write_offsets(offsets);
            Ok(())
        })
    })
}

/// A [`Scatter`] as the width, the height, the count, and then the draws.
#[wasm_bindgen]
pub fn scatter(rasters: JsValue, options: JsValue, seed: u32) -> Words {
    with_fields(("rasters", rasters), ("options", options), &mut |rasters, options| {
        let scatter = Scatter::read(options)?;
        listed(&[scatter.size.width, scatter.size.height, scatter.count], 3 * scatter.count, &mut |draws| {
            scatter.draw(rasters, seed, draws.as_chunks_mut().0)
        })
    })
}

/// Checks a tensor's dims against its bytes, and gives them. If it `is_raster`, they come as `[C, H, W]`.
#[wasm_bindgen(js_name = checkDims)]
pub fn check_dims(name: &str, header: JsValue, bytes: &Uint8Array, is_raster: bool) -> Words {
    let tensor = tensor(name, header, bytes)?;
    Ok(if is_raster { to_words(&Shape::of(&tensor, Some(2))?.dims()) } else { to_words(&tensor.dims) })
}

/// The `[C, H, W]` of a raster that errors call `name`. If it `is_read`, those of the read of `window`.
#[wasm_bindgen(js_name = rasterShape)]
pub fn raster_shape(name: &str, raster: JsValue, is_read: bool, window: JsValue) -> Words {
    with_fields((name, raster), ("window", window), &mut |raster, window| {
        let shape = Shape::read(raster)?;
        Ok(to_words(&if is_read { shape.of_read(window)? } else { shape }.dims()))
    })
}

/// A [`Window`] that errors call `name`, as the `x`, `y`, `width` and `height` of its inside, and then its own size.
#[wasm_bindgen]
pub fn clip(name: &str, window: JsValue, width: usize, height: usize) -> Words {
    with_fields((name, window), UNUSED, &mut |window, _| {
        let Window { inside, size } = Window::read(window, Size { width, height })?;
        Ok(to_words(&[inside.x, inside.y, inside.width, inside.height, size.width, size.height]))
    })
}

#[inline(never)]
fn to_window(words: &Int32Array) -> Window {
    let [x, y, width, height, whole_width, whole_height] = from_words(words);
    Window { inside: Rect { x, y, width, height }, size: Size { width: whole_width, height: whole_height } }
}

/// See [`Cut::check_options`].
#[wasm_bindgen(js_name = checkTileOptions)]
pub fn check_tile_options(options: JsValue) -> Words {
    with_fields(("options", options), UNUSED, &mut |options, _| Cut::check_options(options).map(|()| to_words(&[])))
}

/// See [`Cut`].
#[wasm_bindgen]
#[expect(clippy::too_many_arguments, reason = "numbers cross for nothing, where an object must be read key by key")]
pub fn cut(
    name: &str,
    header: JsValue,
    bytes: &Uint8Array,
    window: &Int32Array,
    bands: usize,
    picks: &[usize],
    scale: f64,
    fill: f32,
    mut output: Uint8Array,
) -> Result<()> {
    let pixels = tensor(name, header, bytes)?;
    let cut = Cut { window: to_window(window), bands, picks: picks.as_chunks().0, scale, fill };
    with_scratch(&mut |scratch| cut.write(&pixels, &mut output, scratch))
}

/// A [`Canvas`] as its width, height, channels, rows in a strip, and whether it is tapered.
#[wasm_bindgen]
pub fn canvas(size: JsValue, options: JsValue) -> Words {
    with_fields(("size", size), ("options", options), &mut |size, options| {
        let Canvas { size, channels, strip_rows, hann } = Canvas::read(size, options)?;
        Ok(to_words(&[size.width, size.height, channels, strip_rows, hann.into()]))
    })
}

fn to_canvas(words: &Int32Array) -> Canvas {
    let [width, height, channels, strip_rows, hann] = from_words(words);
    Canvas { size: Size { width, height }, channels, strip_rows, hann: hann != 0 }
}

/// The strips from `first` on.
struct Run<'a> {
    strips: &'a Array,
    first: usize,
}

impl Run<'_> {
    #[inline(never)]
    fn get(&self, strip: usize) -> Uint8Array {
        self.strips.get_unchecked((strip - self.first) as u32).unchecked_into()
    }
}

impl Strips for Run<'_> {
    fn read(&self, strip: usize, offset: usize, into: &mut [u8]) {
        self.get(strip).read(offset, into);
    }

    fn write(&mut self, strip: usize, offset: usize, from: &[u8]) {
        self.get(strip).write(offset, from);
    }
}

/// See [`Canvas::check_tile`].
#[wasm_bindgen(js_name = checkTile)]
pub fn check_tile(canvas: &Int32Array, window: &Int32Array, header: JsValue, bytes: &Uint8Array) -> Result<()> {
    to_canvas(canvas).check_tile(to_window(window), &tensor("tile", header, bytes)?).map(drop)
}

/// See [`Canvas::add`]. `strips` are those of the window's rows.
#[wasm_bindgen]
pub fn stitch(
    canvas: &Int32Array,
    window: &Int32Array,
    header: JsValue,
    bytes: &Uint8Array,
    strips: &Array,
) -> Result<()> {
    let (canvas, window, tile) = (to_canvas(canvas), to_window(window), tensor("tile", header, bytes)?);
    let mut strips = Run { strips, first: window.inside.y / canvas.strip_rows };
    with_scratch(&mut |scratch| canvas.add(window, &tile, &mut strips, scratch))
}
