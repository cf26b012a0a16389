//! All that can be worked out before a frame arrives.

use std::ops::Range;

use super::decoder::Decoding;
use super::encoding::Encoding;
use super::mapping::Mapping;
use super::placement::Placement;
use super::reader::Reading;
use super::run::Workspace;
use super::spec::{Color, Spec};
use crate::buffer::check_room;
use crate::data::{Field, Value};
use crate::error::Result;
use crate::geometry::{Rect, Size};
use crate::kernel::resample::Filter;
use crate::kernel::weights::{Arithmetic, Convention, Resampling};
use crate::limits;
use crate::pixels::{Arrangement, Picture, Storage};
use crate::tensor::element_count;

/// Room for the tables of the widest filter, for each row and column that goes in or comes out.
const TABLE_BYTES: usize = 144;

/// One shape of input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Request {
    /// The picture.
    pub picture: Picture,
    /// Where its bytes lie. Without this, the plan says which part to copy and how to lay it out.
    pub storage: Option<Storage>,
    /// The part to use, in upright display pixels.
    pub roi: Rect,
    /// The largest unpadded sides in its batch.
    pub batch: Option<Size>,
    /// Whether to mirror the resized picture.
    pub mirror: bool,
}

impl Request {
    /// All of a picture.
    pub fn whole(picture: Picture, storage: Option<Storage>) -> Self {
        Self { picture, storage, roi: picture.display.rect(), batch: None, mirror: false }
    }

    /// Reads a picture's description.
    pub fn read_whole(source: &Field) -> Result<Self> {
        let picture = Picture::read(source)?;
        Ok(Self::whole(picture, source.optional("byteLength", |_| Storage::read(source, &picture))?))
    }

    /// Reads a picture's description, and `roi` and `batch` from `framing`.
    pub fn read(source: &Field, framing: &Field) -> Result<Self> {
        let whole @ Self { picture, .. } = Self::read_whole(source)?;
        Ok(Self {
            roi: framing.optional("roi", |roi| Rect::read_inside(roi, picture.display, "source"))?.unwrap_or(whole.roi),
            batch: framing.optional("batch", |batch| Size::read(batch, limits::SIDE))?,
            ..whole
        })
    }

    /// The region of interest in upright stored pixels, grown to whole ones where they are not square.
    pub fn stored_roi(&self) -> Rect {
        let (stored, display) = (self.picture.upright(), self.picture.display);
        let scale =
            |range: Range<usize>, to: usize, from: usize| range.start * to / from..(range.end * to).div_ceil(from);
        let columns = scale(self.roi.columns(), stored.width, display.width);
        Rect::spanning(columns, scale(self.roi.rows(), stored.height, display.height))
    }
}

/// What a spec does to one shape of input, whichever processor runs it.
pub(super) struct Outline {
    pub placement: Placement,
    /// Its windows count from the corner of `roi`.
    pub resampling: Resampling,
    /// In upright stored pixels.
    pub roi: Rect,
    pub dims: [usize; 4],
    pub mapping: Mapping,
}

impl Outline {
    pub fn new(spec: &Spec, request: &Request) -> Result<Self> {
        let placement = Placement::new(spec, request.roi.size(), request.batch)?;
        let dims = spec.dims(1, placement.size);
        element_count(&dims, spec.dtype)?;
        let roi = request.stored_roi();
        check_room((TABLE_BYTES * (roi.width + roi.height + placement.kept.width + placement.kept.height)) as u64)?;
        let convention = spec.resize.map_or(Convention::DEFAULT, |resize| resize.convention);
        let mut resampling = convention.resampling(roi.size(), placement.resized, placement.kept);
        if request.mirror {
            resampling.horizontal.windows.reverse();
        }
        let mapping = Mapping::new(request.picture.display, request.roi, &placement);
        Ok(Self { placement, resampling, roi, dims, mapping })
    }
}

/// What the horizontal pass does, and when.
pub(super) enum Horizontal {
    /// Nothing: the output's columns are the reader's, from this one on.
    Copy(usize),
    /// It averages pairs of columns from this one on, within the vertical pass. 720p frames reach YOLO this way.
    Halve(usize),
    /// It filters, and the vertical pass follows.
    Before(Filter),
    /// It filters the results of the vertical pass.
    After(Filter),
}

/// A spec compiled for one shape of input.
pub struct Plan {
    pub(super) reading: Reading,
    pub(super) horizontal: Horizontal,
    pub(super) vertical: Filter,
    pub(super) arithmetic: Arithmetic,
    pub(super) placement: Placement,
    pub(super) encoding: Encoding,
    pub(super) workspace: Workspace,
    dims: [usize; 4],
    mapping: Mapping,
}

impl Plan {
    /// Works out the tables, and refuses what is past the limits.
    pub fn new(spec: &Spec, request: &Request) -> Result<Self> {
        let Outline { placement, resampling, roi, dims, mapping } = Outline::new(spec, request)?;
        let Resampling { horizontal, vertical, arithmetic, vertical_first } = resampling;
        let picture = request.picture;

        // Only the columns and rows under some window are ever read.
        let (columns, used) = (horizontal.reach(), vertical.used());
        let row = |y: i32| roi.y + (y.max(0) as usize).min(roi.height - 1);
        let needed = Rect::spanning(
            roi.x + columns.start as usize..roi.x + columns.end as usize,
            row(used[0])..row(used[used.len() - 1]) + 1,
        );
        let region = picture.format.align(picture.orientation.to_stored(needed, picture.upright()));
        let delivered = picture.orientation.to_upright(region, picture.upright());

        let gray = spec.color == Color::Gray || picture.format.arrangement == Arrangement::Gray;
        let storage = request.storage.unwrap_or_else(|| Storage::for_copy(picture.format, region));
        let decoding = Decoding { picture, storage, over: spec.over, planes: if gray { 1 } else { 3 } };
        let reading = Reading { decoding, region, rows: used.iter().map(|&y| row(y) - delivered.y).collect() };

        let horizontal = if arithmetic == Arithmetic::Bytes && horizontal.is_copy() {
            Horizontal::Copy(needed.x - delivered.x)
        } else if arithmetic == Arithmetic::Linear && horizontal.is_halving() && vertical.is_halving() {
            Horizontal::Halve(needed.x - delivered.x)
        } else {
            let filter = Filter::horizontal(&horizontal, arithmetic, delivered.x as i32 - roi.x as i32);
            if vertical_first { Horizontal::After(filter) } else { Horizontal::Before(filter) }
        };
        let vertical = Filter::vertical(&vertical, arithmetic, &|start| used.partition_point(|&y| y < start));
        let encoding = Encoding::new(spec, decoding.planes);
        let workspace = Workspace::default();
        let mut plan =
            Self { reading, horizontal, vertical, arithmetic, placement, encoding, workspace, dims, mapping };
        plan.workspace = Workspace::new(&plan)?;
        Ok(plan)
    }

    /// Where [`Self::run`] expects the input's bytes.
    pub fn storage(&self) -> Storage {
        self.reading.decoding.storage
    }

    /// The dims of a batch of one.
    pub fn dims(&self) -> [usize; 4] {
        self.dims
    }

    /// Where the output of [`Self::run`] ends, in bytes, if it begins at element `start` and has no gaps.
    pub fn output_bytes(&self, start: usize) -> usize {
        (start + self.dims.iter().product::<usize>()) * self.encoding.dtype.size()
    }

    /// The dims, the mapping, the size before padding, and [`Self::describe_copy`].
    pub fn describe(&self) -> Value {
        Value::object([
            ("dims", Value::list(self.dims)),
            ("mapping", self.mapping.into()),
            ("unpadded", self.placement.frame.size().into()),
            ("copy", self.describe_copy()),
        ])
    }

    /// [`Self::storage`] as the options of `VideoFrame.copyTo`, with its length.
    pub fn describe_copy(&self) -> Value {
        let Storage { rect, planes, bytes } = self.storage();
        let planes = &planes[..self.reading.decoding.picture.format.planes()];
        let layout = planes.iter().map(|p| Value::object([("offset", p.offset.into()), ("stride", p.stride.into())]));
        Value::object([("rect", rect.into()), ("layout", Value::list(layout)), ("bytes", bytes.into())])
    }
}
