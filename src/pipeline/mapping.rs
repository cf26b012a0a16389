//! From positions in a tensor back to the source.

use bytemuck::cast_slice;

use super::placement::Placement;
use crate::buffer::{Output, check_room, zeroed};
use crate::data::{Field, Value};
use crate::error::{Result, fail};
use crate::geometry::{Rect, Size};
use crate::limits;
use crate::tensor::{DType, element_count};

/// `source = (tensor - offset) / scale`, in continuous coordinates with 0 at a pixel's edge.
#[derive(Clone, Copy, Debug)]
pub struct Mapping {
    scale: [f64; 2],
    offset: [f64; 2],
    source: Size,
    size: Size,
    content: Rect,
}

impl Mapping {
    pub(super) fn new(source: Size, roi: Rect, placement: &Placement) -> Self {
        let Placement { resized, kept, content, size, .. } = *placement;
        let scale = [resized.width as f64 / roi.width as f64, resized.height as f64 / roi.height as f64];
        let offset = [
            content.x as f64 - kept.x as f64 - roi.x as f64 * scale[0],
            content.y as f64 - kept.y as f64 - roi.y as f64 * scale[1],
        ];
        Self { scale, offset, source, size, content }
    }

    fn read(field: &Field) -> Result<Self> {
        field.object()?;
        let scale = |key| field.get(key).number_that("a positive number", |scale| scale > 0.0 && scale.is_finite());
        let size = Size::read(&field.get("size"), limits::SIDE)?;
        Ok(Self {
            scale: [scale("scaleX")?, scale("scaleY")?],
            offset: [field.get("offsetX").number()?, field.get("offsetY").number()?],
            source: Size::read(&field.get("source"), limits::SIDE)?,
            size,
            content: Rect::read_inside(&field.get("content"), size, "tensor")?,
        })
    }

    /// Reads the mappings of one batch, and gives the dims of its mask with them.
    pub fn read_batch(field: &Field) -> Result<(Vec<Self>, [usize; 3])> {
        check_room((field.list(limits::BATCH)? * size_of::<Self>()) as u64)?;
        let mappings = field.items(limits::BATCH, Self::read)?;
        let Some(&Self { size, .. }) = mappings.first() else { return Err(field.must_be("an array of at least 1")) };
        if let Some(index) = mappings.iter().position(|mapping| mapping.size != size) {
            fail!(InvalidArgument, "{field}[{index}].size is {}, but {field}[0].size is {size}", mappings[index].size);
        }
        let dims = [mappings.len(), size.height, size.width];
        element_count(&dims, DType::Int64)?;
        Ok((mappings, dims))
    }

    /// Writes ones over the content of picture `index` in an int64 mask that starts as zeros.
    pub fn mark(&self, index: usize, mask: &mut dyn Output) {
        let ones = vec![1_i64; self.content.width];
        for y in self.content.rows() {
            let start = (index * self.size.height + y) * self.size.width + self.content.x;
            mask.write(start * size_of::<i64>(), cast_slice(&ones));
        }
    }
}

impl From<Mapping> for Value {
    fn from(mapping: Mapping) -> Self {
        Self::object([
            ("scaleX", mapping.scale[0].into()),
            ("scaleY", mapping.scale[1].into()),
            ("offsetX", mapping.offset[0].into()),
            ("offsetY", mapping.offset[1].into()),
            ("source", mapping.source.into()),
            ("size", mapping.size.into()),
            ("content", mapping.content.into()),
        ])
    }
}

/// Maps the points or boxes in `coords` to the source.
pub fn to_source(mapping: &Field, coords: &Field, options: &Field) -> Result<Vec<f64>> {
    let Mapping { scale, offset, source, .. } = Mapping::read(mapping)?;
    options.only("format stride clip")?;
    let (mapped, centered) = options.choose("format", "xy cxcywh xyxy", &[(2, false), (4, true), (4, false)])?;
    let stride = options.optional("stride", |stride| stride.count(mapped, limits::BYTES))?.unwrap_or(mapped);
    let clip = options.flag("clip", true)?;
    let len = coords.list(limits::NUMBERS)?;
    if len % stride != 0 {
        fail!(InvalidArgument, "{coords} has {len} numbers, which is not a multiple of the stride {stride}");
    }
    let mut records = zeroed(len)?;
    coords.numbers(&mut records)?;
    for record in records.chunks_exact_mut(stride) {
        if centered && let [x, y, w, h, ..] = record {
            (*x, *y, *w, *h) = (*x - *w / 2.0, *y - *h / 2.0, *x + *w / 2.0, *y + *h / 2.0);
        }
        for (i, value) in record[..mapped].iter_mut().enumerate() {
            let side = [source.width, source.height][i % 2] as f64;
            *value = match (*value - offset[i % 2]) / scale[i % 2] {
                outside if clip && outside < 0.0 => 0.0,
                outside if clip && outside > side => side,
                inside => inside,
            };
        }
    }
    Ok(records)
}
