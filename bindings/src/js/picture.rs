//! Reading the description of a picture.

use tensorprep::formats::{Field, Kind};
use tensorprep::stream::Picture;
use tensorprep::{Orientation, PixelFormat, Plane, Result, limits};

use super::thrown::fail;

/// Reads a `Description` of `pkg-template/sources/picture.ts`, which holds the caller's unchecked values.
pub fn read_picture(source: &Field) -> Result<Picture> {
    let size = source.picture_size()?;
    let keys = ["format", "channels", "turns", "flip", "matrix", "fullRange", "display", "byteLength", "planes"];
    let [format, channels, turns, flip, matrix, full_range, display, bytes, planes] = &*source.members(&keys)?;
    let format = read_format(format, channels)?;
    let (turns, flip) = (turns.count_or(0, 0, 3)?, flip.flag_or(false)?);
    let mut picture = Picture::new(size, format)?
        .with_yuv(matrix.choice_or_default()?, full_range.flag_or(false)?)
        .oriented(Orientation::new(turns as u8, flip));
    if let Some(display) = display.optional(Field::picture_size)? {
        picture = picture.shown_at(display)?;
    }
    let Some(bytes) = bytes.optional(|bytes| bytes.count(0, limits::BYTES))? else {
        return Ok(picture);
    };
    let planes = planes.optional(|planes| {
        planes.check_len(format.planes())?;
        planes.items(format.planes(), read_plane)
    })?;
    picture.stored_in(bytes, planes.as_deref()).map_err(|error| source.prefix_path(error))
}

fn read_format(name: &Field, channels: &Field) -> Result<PixelFormat> {
    let by_channels = channels.optional(|channels| {
        let format = match channels.kind() {
            Kind::Number(count) if count.fract() == 0.0 => PixelFormat::with_channels(count as usize),
            _ => None,
        };
        format.ok_or_else(|| channels.must_be(&"1, 3 or 4"))
    })?;
    if !name.is_given() {
        return Ok(by_channels.unwrap_or(PixelFormat::RGBA));
    }
    let Some(format) = name.text().and_then(|name| PixelFormat::named(&name)) else {
        return Err(name.must_be(&"one of 'rgba', 'rgb', 'bgra', 'bgr', 'gray', 'i420', 'nv12'"));
    };
    if let (Some(count), Some(bytes)) = (by_channels.and_then(PixelFormat::pixel_bytes), format.pixel_bytes())
        && count != bytes
    {
        fail!(InvalidArgument, "{channels} is {count}, which disagrees with the format '{format}'");
    }
    Ok(format)
}

fn read_plane(plane: &Field) -> Result<Plane> {
    let [offset, stride] = &*plane.members(&["offset", "stride"])?;
    Ok(Plane { offset: offset.count(0, limits::BYTES)?, stride: stride.count(1, limits::BYTES)? })
}
