//! Running a plan a band of rows at a time, on a picture whose rows arrive in order, as from a decoder.

use std::ops::Range;

use super::pass::{DecodePlan, Target};
use super::plan::Plan;
use crate::base::buffer::{Buffer, Input, Output, check_byte_len};
use crate::base::checks::check_count;
use crate::base::error::{Result, fail};
use crate::base::geometry::flipped;
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::kernel::BLOCK;

/// About how many source pixels a band reads. Bands overlap by the filter's taps, which are read twice.
const BAND_PIXELS: usize = 1 << 19;

impl Plan {
    /// Cuts the work into bands, and gives the stored rows that each one reads. Those move down the picture and may
    /// overlap. If the picture is stored turned by a quarter, every band reads all of them.
    ///
    /// ```
    /// use tensorprep::stream::{Picture, Plan, Request, Scratch};
    /// use tensorprep::{OutputType, PixelFormat, Size, Spec};
    ///
    /// let picture = Picture::new(Size::new(4000, 3000), PixelFormat::RGBA)?;
    /// let plan = Plan::new(&Spec::imagenet(), OutputType::Float32, &Request::whole(picture))?;
    /// let (mut tensor, mut scratch) = (vec![0.0_f32; 3 * 224 * 224], Scratch::default());
    /// for (band, rows) in plan.bands().iter().enumerate() {
    ///     let pixels = vec![0_u8; 4 * plan.storage().rect.width * rows.len()];
    ///     plan.run_band(band, &pixels, &mut tensor, 0, &mut scratch)?;
    /// }
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn bands(&self) -> Vec<Range<usize>> {
        let mut bands: Vec<_> =
            (0..self.band_count()).map(|band| self.stages.stored_rows(self.output_rows(band))).collect();
        // Mirrored padding goes back over rows, so a band also keeps those that a later one reads.
        for band in 1..bands.len() {
            let earlier = bands.len() - 1 - band;
            bands[earlier].start = bands[earlier].start.min(bands[earlier + 1].start);
            bands[band].end = bands[band].end.max(bands[band - 1].end);
        }
        bands
    }

    /// Writes one band of picture `index` of the batch in `output`. `input` starts at the band's first stored row, and
    /// is otherwise laid out as [`Self::storage`] says. The picture must have one plane.
    pub fn run_band(
        &self,
        band: usize,
        input: &dyn Input,
        output: &mut dyn Output,
        index: usize,
        scratch: &mut Scratch,
    ) -> Result<()> {
        check_count(&"band", band, 0, self.band_count() - 1)?;
        check_count(&"index", index, 0, limits::BATCH - 1)?;
        check_byte_len("output", output, self.output_bytes(index + 1))?;
        let DecodePlan { picture, storage, .. } = self.stages.read_plan.decode_plan;
        let ([plane], Some(pixel_bytes)) = (storage.planes(), picture.format.pixel_bytes()) else {
            fail!(Unsupported, "only a picture with one plane can be run in bands");
        };
        let rows = &self.bands()[band];
        check_byte_len("input", input, (rows.len() - 1) * plane.stride + storage.rect.width * pixel_bytes)?;
        let input = Window { input, start: plane.offset + (rows.start - storage.rect.y) * plane.stride };
        let target = Target { start: index * self.dims().iter().product::<usize>(), ..Target::default() };
        self.stages.run(&self.workspace, self.output_rows(band), &input, output, target, scratch)
    }

    /// How many rows of the output's content each band has. The pass needs bands to start on a block.
    fn band_height(&self) -> usize {
        let bands = (self.storage().rect.size().area() as usize).div_ceil(BAND_PIXELS);
        self.stages.placement.kept.height.div_ceil(bands).next_multiple_of(BLOCK)
    }

    fn band_count(&self) -> usize {
        self.stages.placement.kept.height.div_ceil(self.band_height())
    }

    /// A picture that is stored upside down is made from the bottom up.
    fn output_rows(&self, band: usize) -> Range<usize> {
        let is_upside_down = self.stages.read_plan.decode_plan.picture.orientation.reverse_y;
        let top = flipped(band, self.band_count(), is_upside_down) * self.band_height();
        top..self.stages.placement.kept.height.min(top + self.band_height())
    }
}

/// The part of a buffer from byte `start` on, addressed as if it were the whole.
struct Window<'a> {
    input: &'a dyn Input,
    start: usize,
}

impl Buffer for Window<'_> {
    fn byte_len(&self) -> usize {
        self.start + self.input.byte_len()
    }
}

impl Input for Window<'_> {
    fn read(&self, offset: usize, into: &mut [u8]) {
        self.input.read(offset - self.start, into);
    }

    fn read_rows(&self, offset: usize, stride: usize, len: usize, into: &mut [u8], into_stride: usize) {
        self.input.read_rows(offset - self.start, stride, len, into, into_stride);
    }
}
