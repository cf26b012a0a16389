//! Scenarios for windows, tiles, stitching and boxes.

use std::borrow::BorrowMut;
use std::collections::BTreeMap;

use tensorprep::ndarray::IxDyn;
use tensorprep::stream::*;
use tensorprep::*;

use super::draw::{Draw, MAX_BYTES};

/// A window that starts inside `raster`, and may overhang it.
fn window(draw: &mut Draw, raster: Size) -> Rect {
    let Rect { x, y, .. } = draw.rect(raster);
    Rect { x, y, ..draw.size(12).rect() }
}

/// Whether a tile of this size is either small or past the limits, and so is quick to make or to refuse.
fn is_quick(size: Size) -> bool {
    size.width.saturating_mul(size.height) <= MAX_BYTES || size.width.max(size.height) > limits::TILE_SIDE
}

pub fn windows(draw: &mut Draw) -> Result<()> {
    _ = randperm(draw.count(0, 99), draw.integer(0, 65_535) as u32);
    let count = draw.length(2);
    let (rasters, size) = (draw.list(count, |draw| draw.size(300)), draw.size(99));
    if let Ok(windows) = random_windows(&rasters, &RandomWindowOptions { size, count: draw.count(0, 9), seed: 1 }) {
        assert!(windows.take(99).all(|drawn| drawn.window.x < rasters[drawn.raster].width));
    }
    let raster = draw.size(300);
    _ = (
        raster.check_picture(&"raster"),
        RasterShape::new(draw.count(1, 3), raster).map(|shape| shape.check_read(draw.rect(raster))),
    );
    let windows = grid_windows(raster, &GridOptions { size, stride: draw.size(99), edge: draw.variant() })?;
    assert!(windows.iter().all(|&window| Window::new(&"window", window, raster).is_ok()));
    Ok(())
}

pub fn cuts_and_pads(draw: &mut Draw) -> Result<()> {
    let (bands, height, width) = (draw.integer(1, 3), draw.integer(1, 9), draw.integer(1, 9));
    let (raster, [scale, image_value, mask_value]) =
        (draw.array((bands, height, width)), [(); 3].map(|()| draw.number(256.0)));
    let (window, nodata) = (window(draw, Size { width, height }), draw.maybe(|draw| draw.number(9.0)));
    let options = TileOptions { scale, nodata, image_value, mask_value };
    let (size, padding) = (draw.size(20), PadOptions { image_value, mask_value, mode: draw.variant() });
    if !is_quick(size) || !is_quick(window.size()) {
        return Ok(());
    }
    _ = (cut_tile(&raster, window, &options), pad_to(&raster, size, &padding));
    _ = (cut_mask::<f32, _>(&raster, window, &options), cut_mask::<i8, _>(&raster, window, &options));
    let rank = draw.integer(0, 4);
    _ = pad_sample(
        &raster,
        &draw.array(IxDyn(&[1, 1, height, width][4 - rank..])).mapv(|label| label as i8),
        size,
        &padding,
    );

    let (scratch, (dtype, dims, data)) = (&mut Scratch::default(), draw.tensor(&[bands, height, width]));
    if let Ok(padding) = Padding::of_image(&TensorRef::new("image", dtype, &dims, &data)?, size, &padding) {
        _ = padding.write(&mut draw.buffer(padding.dims().iter().product::<usize>() * dtype.size()), scratch);
    }
    let placed = Window::new(&"window", window, Size { width, height })?;
    let (dtype, dims, data) = draw.tensor(&[bands, placed.inside().height, placed.inside().width]);
    let picks = draw.list(2, |draw| BandPick { band: draw.count(0, bands - 1), channel: draw.count(0, 1) });
    let content = if draw.flag() { Content::Image { scale, nodata } } else { Content::Mask(draw.variant()) };
    let cut = Cut { window: placed, bands: draw.or_extreme(bands), picks: &picks, content, fill: image_value };
    cut.write(
        &TensorRef::new("pixels", dtype, &dims, &data)?,
        &mut draw.buffer(8 * window.width * window.height),
        scratch,
    )
}

/// A store whose buffers may be too short.
struct Strips<'a, 'b> {
    draw: &'a mut Draw<'b>,
    by_index: BTreeMap<usize, Vec<f32>>,
    flushed_rows: usize,
}

impl StripStore for Strips<'_, '_> {
    type Buffer = Vec<f32>;

    fn allocate(&mut self, dims: &[usize]) -> Result<Vec<f32>> {
        Ok(vec![0.0; self.draw.buffer(dims.iter().product()).byte_len()])
    }

    fn count(&self) -> usize {
        self.by_index.len()
    }

    fn get(&mut self, index: usize) -> Option<impl BorrowMut<Vec<f32>>> {
        self.by_index.get_mut(&index)
    }

    fn insert(&mut self, index: usize, strip: Vec<f32>) {
        self.by_index.insert(index, strip);
    }

    fn remove(&mut self, index: usize) {
        self.by_index.remove(&index);
    }

    fn flushed_rows(&self) -> usize {
        self.flushed_rows
    }

    fn set_flushed_rows(&mut self, rows: usize) {
        self.flushed_rows = rows;
    }
}

pub fn stitchers(draw: &mut Draw) -> Result<()> {
    // The wide ones have several strips.
    let size = Size::new(draw.count(1, 30).saturating_mul(draw.pick(&[1, 1, 300])), draw.count(1, 20));
    let options = StitcherOptions { channels: draw.count(1, 3), blend: draw.variant() };
    let (mosaic, mut stitcher) = (Mosaic::new(size, options)?, Stitcher::new(size, options)?);
    if options.channels > 3 || !is_quick(size) {
        return Ok(());
    }
    for _ in 0..3 {
        let window = window(draw, size);
        let dims = [1, options.channels, window.height.min(12), window.width.min(12)];
        let dims = &dims[draw.pick(&[0, 1, 1, 2])..];
        _ = (stitcher.add(window, &draw.array(IxDyn(dims))), stitcher.flush(draw.count(0, 9)));
        if is_quick(window.size()) {
            let resize = InterpolateOptions {
                filter: draw.variant(),
                align_corners: draw.flag(),
                ..InterpolateOptions::default()
            };
            let logits = (options.channels, draw.integer(1, 20), draw.integer(1, 20));
            _ = stitcher.add_resized(window, &draw.array(logits), &resize);
        }
        _ = (stitcher.flush_argmax(draw.count(0, 3)), stitcher.flush_above(draw.count(0, 3), draw.number(9.0)));

        let (dtype, dims, data) = draw.tensor(dims);
        let tile = TensorRef::new("tile", dtype, &dims, &data)?;
        let (padded, flushed_rows, rows) = (draw.flag(), draw.count(0, 1), [draw.count(0, 9), draw.count(0, 20)]);
        let by_index = draw.maybe(|draw| (draw.count(0, 2), vec![0.0; draw.integer(0, 99)])).into_iter().collect();
        let (labels, scratch) = (draw.buffer(2 * size.width * size.height), &mut Scratch::default());
        let strips = &mut Strips { draw, by_index, flushed_rows };
        _ = mosaic.add(strips, window, &tile, padded, scratch);
        _ = mosaic.flush(strips, rows[0]);
        _ = mosaic.flush_reduced(strips, rows[1], Store::Argmax, |_, _| Ok(labels), scratch);
    }
    stitcher.result().map(drop)
}

pub fn resampled_rasters(draw: &mut Draw) -> Result<()> {
    let (bands, source, size) = (draw.integer(1, 3), draw.size(20), draw.size(40));
    let options = ResampleOptions { filter: draw.variant(), nodata: draw.maybe(|draw| draw.number(9.0)) };
    let (resampled, window) = (ResampledRaster::new(source, size, &options)?, draw.rect(size));
    assert!(resampled.parts_of(window)?.take(9).all(|part| part.width * part.height > 0));
    let needed = resampled.source_of(window)?;
    assert!(needed.x + needed.width <= source.width && needed.y + needed.height <= source.height);
    if !is_quick(source) || !is_quick(window.size()) {
        return Ok(());
    }
    _ = resample_raster(&draw.array((bands, source.height, source.width)), size, window, &options);
    let (dtype, dims, data) = draw.tensor(&[bands, needed.height, needed.width]);
    let mut output = draw.buffer(bands * window.width * window.height * resampled.dtype(dtype).size());
    let pixels = TensorRef::new("pixels", dtype, &dims, &data)?;
    resampled.write(window, draw.or_extreme(bands), &pixels, &mut output, &mut Scratch::default())
}

pub fn boxes(draw: &mut Draw) -> Result<()> {
    let options = MergeOptions { metric: draw.variant(), threshold: draw.number(1.0), merge: draw.flag() };
    let count = draw.integer(0, 6);
    let distinct = draw.list(count, |draw| {
        let [x, y, width, height, score] = [(); 5].map(|()| draw.number(9.0) as f32);
        [x, y, x + width, y + height, score, draw.integer(0, 1) as f32]
    });
    let mut records = distinct.as_flattened().repeat(draw.pick(&[1, 1, 40]));
    records.truncate(draw.length(records.len()));
    let kept = merge_boxes(&records, &options)?;
    assert!(kept.len() <= records.len() && kept.is_empty() == records.is_empty());
    assert!(kept.chunks(6).is_sorted_by(|first, second| first[4] >= second[4]));
    Ok(())
}
