//! Reading the description of a picture.

use tensorprep::stream::Picture;
use tensorprep::{Orientation, PixelFormat, Plane, Size, limits};

use super::field::{Field, Kind};
use super::geometry::read_size;
use super::thrown::{Result, refuse};

pub fn read_picture_size(field: &Field) -> Result<Size> {
    let size = read_size(field, limits::SIDE)?;
    size.check_picture(field)?;
    Ok(size)
}

/// Reads a `Description` of `pkg-template/sources/picture.ts`, which holds the caller's values as they were given.
pub fn read_picture(source: &Field) -> Result<Picture> {
    let size = read_picture_size(source)?;
    #[rustfmt::skip]
    let [format, channels, matrix, full_range, turns, flip, display, byte_length, planes] = &*source.members(&[
        "format", "channels", "matrix", "fullRange", "turns", "flip", "display", "byteLength", "planes",
    ])?;
    let format = read_format(format, channels)?;
    let mut picture = Picture::new(size, format)?
        .with_yuv(matrix.choice_or_default()?, full_range.flag_or(false)?)
        .oriented(Orientation::new(turns.count_or(0, 0, 3)? as u8, flip.flag_or(false)?));
    if display.is_given() {
        picture = picture.shown_at(read_picture_size(display)?)?;
    }
    if !byte_length.is_given() {
        return Ok(picture);
    }
    let bytes = byte_length.count(0, limits::BYTES)?;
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
        refuse!(InvalidArgument, "{channels} is {count}, which disagrees with the format '{format}'");
    }
    Ok(format)
}

fn read_plane(plane: &Field) -> Result<Plane> {
    let [offset, stride] = &*plane.members(&["offset", "stride"])?;
    Ok(Plane { offset: offset.count(0, limits::BYTES)?, stride: stride.count(1, limits::BYTES)? })
}
