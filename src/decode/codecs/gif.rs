//! GIF, by the crate gif.

use gif::{ColorOutput, DecodeOptions};

use super::{Opened, Opening, whole};
use crate::base::geometry::Rect;
use crate::base::memory::zeroed;
use crate::decode::header::{Header, Samples, is_gray_ramp, palette_of};

pub fn open<'a>(opening: &Opening<'a, '_>) -> Opened<'a> {
    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::Indexed);
    options.allow_unknown_blocks(true);
    let mut decoder = options.read_info(opening.file.reader())?;
    let frame = decoder.next_frame_info()?.ok_or("it has no frame")?;
    let [x, y, width, height] = [frame.left, frame.top, frame.width, frame.height].map(usize::from);
    let (rect, transparent) = (Rect { x, y, width, height }, frame.transparent);
    if rect.size().area() == 0 {
        return Err("its first frame is empty".into());
    }

    // Pillow enlarges the canvas for a frame that overhangs it.
    let canvas_side = |declared: u16, needed: usize| u32::from(declared).max(needed as u32);
    let size = opening.size(canvas_side(decoder.width(), x + width), canvas_side(decoder.height(), y + height))?;
    let mut palette = palette_of(decoder.palette()?, &[]);
    let has_gray_palette = is_gray_ramp(&palette);
    if has_gray_palette {
        palette = (0..=255).map(|level| [level, level, level, 255]).collect();
    }
    if let Some(color) = transparent.and_then(|index| palette.get_mut(usize::from(index))) {
        color[3] = 0;
    }

    whole(Header { palette, has_gray_palette, ..Header::new(size, Samples::Indexed) }, move |canvas| {
        if rect == size.rect() {
            return Ok(decoder.read_into_buffer(canvas)?);
        }
        let mut indices = zeroed(width * height)?;
        decoder.read_into_buffer(&mut indices)?;
        // Pillow ignores the background colour.
        canvas.fill(transparent.unwrap_or(0));
        for (into, from) in canvas.chunks_exact_mut(size.width).skip(y).zip(indices.chunks_exact(width)) {
            into[rect.columns()].copy_from_slice(from);
        }
        Ok(())
    })
}
