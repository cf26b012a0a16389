//! Reading the colours that a mask is painted in.

use tensorprep::stream::zeroed;
use tensorprep::{Paint, limits};

use crate::js::{Field, Kind, Result, fail};

/// The owner of what a [`Paint`] borrows.
pub enum Colors {
    One([u8; 4]),
    Palette(Vec<[u8; 4]>),
}

impl Colors {
    /// With neither option, the colour is white.
    pub fn read(color: &Field, palette: &Field) -> Result<Self> {
        match (color.optional(read_color)?, palette.optional(read_palette)?) {
            (Some(_), Some(_)) => fail!(InvalidArgument, "options must have a color or a palette, but not both"),
            (_, Some(palette)) => Ok(Self::Palette(palette)),
            (color, None) => Ok(Self::One(color.unwrap_or([u8::MAX; 4]))),
        }
    }

    pub fn paint(&self) -> Paint<'_> {
        match self {
            Self::One(color) => Paint::Color(*color),
            Self::Palette(palette) => Paint::Palette(palette),
        }
    }
}

fn read_color(color: &Field) -> tensorprep::Result<[u8; 4]> {
    let Kind::List(len @ (3 | 4)) = color.kind() else { return Err(color.must_be(&"[r, g, b] or [r, g, b, a]")) };
    let mut rgba = [u8::MAX; 4];
    read_levels(color, &mut rgba[..len]).map(|()| rgba)
}

fn read_palette(palette: &Field) -> tensorprep::Result<Vec<[u8; 4]>> {
    let len = palette.len(4 * limits::CLASSES)?;
    if len == 0 || !len.is_multiple_of(4) {
        return Err(palette.must_be(&"a flat list of r, g, b and a for each label"));
    }
    let mut colors = zeroed::<[u8; 4]>(len / 4)?;
    read_levels(palette, colors.as_flattened_mut()).map(|()| colors)
}

fn read_levels(list: &Field, levels: &mut [u8]) -> tensorprep::Result<()> {
    for (index, level) in levels.iter_mut().enumerate() {
        *level = list.item(index)?.integer(0, u8::MAX.into())? as u8;
    }
    Ok(())
}
