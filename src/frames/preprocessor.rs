//! Pictures to arrays.

use std::borrow::Borrow;
use std::marker::PhantomData;

use half::f16;
use ndarray::{Array2, Array4, ArrayRef4};

use super::patches::Patches;
use super::placement::Placement;
use super::plan::Plan;
use super::region::{Border, Region};
use super::regions_plan::RegionsPlan;
use super::resize_plan::Request;
use super::spec::{OutputType, Spec};
use crate::base::array::{Element, array_filled_by, new_array};
use crate::base::checks::check_length;
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::limits;
use crate::base::memory::Scratch;
use crate::outputs::Mapping;
use crate::pixels::Pixels;

/// The capacity of the LRU cache of plans, which has one for each shape of input.
const CACHED_PLANS: usize = 8;

/// An element that a picture can become: `f32`, [`f16`](crate::f16) or `u8`.
pub trait OutputElement: Element {
    /// This type as a value.
    const OUTPUT: OutputType;
}

impl OutputElement for f32 {
    const OUTPUT: OutputType = OutputType::Float32;
}

impl OutputElement for f16 {
    const OUTPUT: OutputType = OutputType::Float16;
}

impl OutputElement for u8 {
    const OUTPUT: OutputType = OutputType::Uint8;
}

/// What a [`Preprocessor`] made of one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame<T = f32> {
    /// A batch of one, in the spec's layout.
    pub tensor: Array4<T>,
    /// Where the picture lies in it.
    pub mapping: Mapping,
}

/// What a [`Preprocessor`] made of several pictures or regions.
#[derive(Clone, Debug, PartialEq)]
pub struct Batch<T = f32> {
    /// The batch, in the spec's layout.
    pub tensor: Array4<T>,
    /// Where each picture lies in it.
    pub mappings: Vec<Mapping>,
}

/// Turns pictures into tensors by one [`Spec`]. Reuse it across frames: it caches plans and scratch memory.
///
/// ```
/// use tensorprep::ndarray::Array3;
/// use tensorprep::{Pixels, Preprocessor, Spec};
///
/// let image = Array3::<u8>::zeros((480, 640, 3));
/// let mut prep = Preprocessor::new(Spec::imagenet())?;
/// let frame = prep.run(Pixels::try_from(image.view())?)?;
/// assert_eq!(frame.tensor.shape(), [1, 3, 224, 224]);
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Debug)]
pub struct Preprocessor<T = f32> {
    spec: Spec,
    /// The most recently used first.
    plans: Vec<(Request, Plan)>,
    scratch: Scratch,
    element: PhantomData<T>,
}

impl Preprocessor {
    /// Makes a preprocessor that gives `f32`. It fails if the spec breaks a rule.
    pub fn new(spec: Spec) -> Result<Self> {
        Self::with_element(spec)
    }
}

impl<T: OutputElement> Preprocessor<T> {
    /// Makes a preprocessor that gives elements of `T`.
    ///
    /// ```
    /// use tensorprep::{Preprocessor, Spec, f16};
    ///
    /// assert!(Preprocessor::<f16>::with_element(Spec::clip()).is_ok());
    /// assert!(Preprocessor::<u8>::with_element(Spec::clip()).is_err(), "bytes cannot be normalised");
    /// ```
    pub fn with_element(spec: Spec) -> Result<Self> {
        if spec.dtype != OutputType::default() && spec.dtype != T::OUTPUT {
            let advice = "call `with_element` with that type";
            fail!(InvalidArgument, "`spec.dtype` is '{}', but this gives '{}'; {advice}", spec.dtype, T::OUTPUT);
        }
        let spec = Spec { dtype: T::OUTPUT, ..spec };
        spec.check_as("spec", T::OUTPUT)?;
        Ok(Self { spec, plans: Vec::new(), scratch: Scratch::default(), element: PhantomData })
    }

    /// Its spec.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Makes a batch of one.
    pub fn run<'a>(&mut self, pixels: impl Borrow<Pixels<'a>>) -> Result<Frame<T>> {
        let pixels = pixels.borrow();
        self.run_roi(pixels, pixels.size().rect())
    }

    /// Preprocesses a region of interest, which is cut out of the upright picture before all else.
    ///
    /// ```
    /// use tensorprep::ndarray::array;
    /// use tensorprep::{Color, Pixels, Preprocessor, Rect, Spec};
    ///
    /// let mut prep = Preprocessor::new(Spec { color: Color::Gray, ..Spec::default() })?;
    /// let frame = prep.run_roi(Pixels::try_from(array![[1, 2, 3], [4, 5, 6]].view())?, Rect::new(1, 1, 2, 1))?;
    /// assert_eq!(frame.tensor, array![[[[5.0, 6.0]]]]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn run_roi<'a>(&mut self, pixels: impl Borrow<Pixels<'a>>, roi: Rect) -> Result<Frame<T>> {
        let pixels = pixels.borrow();
        let request = Request { roi, ..Request::whole(pixels.picture) };
        let mut tensor = new_array(self.plan(request)?.0.dims())?;
        let mapping = self.write(pixels, request, &mut tensor, 0)?;
        Ok(Frame { tensor, mapping })
    }

    /// Fills `out`, a batch of one in row-major order. After the first frame of a size, this allocates nothing.
    ///
    /// ```
    /// use tensorprep::ndarray::{Array4, s};
    /// use tensorprep::{PixelFormat, Pixels, Preprocessor, Size, Spec};
    ///
    /// let (mut prep, mut batch) = (Preprocessor::new(Spec::yolo())?, Array4::zeros((2, 3, 640, 640)));
    /// let frame = vec![0; 1280 * 720 * 4];
    /// let pixels = Pixels::new(&frame, Size::new(1280, 720), PixelFormat::RGBA)?;
    /// let mapping = prep.run_into(pixels, &mut batch.slice_mut(s![1.., .., .., ..]))?;
    /// assert_eq!(mapping.offset_y, 140.0);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn run_into<'a>(&mut self, pixels: impl Borrow<Pixels<'a>>, out: &mut ArrayRef4<T>) -> Result<Mapping> {
        let pixels = pixels.borrow();
        let request = Request::whole(pixels.picture);
        let dims = self.plan(request)?.0.dims();
        if out.shape() != dims {
            fail!(InvalidArgument, "`out` must have the shape {dims:?}, but has {:?}", out.shape());
        }
        self.write(pixels, request, out, 0)
    }

    /// Makes one batch of several pictures, whose sizes must agree once they are cropped and padded.
    ///
    /// ```
    /// use tensorprep::ndarray::Array3;
    /// use tensorprep::{Pixels, Preprocessor, Spec};
    ///
    /// let (wide, tall) = (Array3::<u8>::zeros((300, 400, 3)), Array3::<u8>::zeros((640, 480, 4)));
    /// let pictures = [Pixels::try_from(wide.view())?, Pixels::try_from(tall.view())?];
    /// assert_eq!(Preprocessor::new(Spec::clip())?.run_batch(&pictures)?.tensor.shape(), [2, 3, 224, 224]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn run_batch(&mut self, pictures: &[Pixels]) -> Result<Batch<T>> {
        check_length("pictures", pictures.len(), 1, limits::BATCH)?;
        let batch = self.spec.pads_to_batch().then(|| self.largest_unpadded(pictures)).transpose()?;
        let size_of = |pixels: &Pixels| Placement::new(&self.spec, pixels.size(), batch).map(|placed| placed.size);
        let first = size_of(&pictures[0])?;
        for (index, pixels) in pictures.iter().enumerate() {
            let size = size_of(pixels)?;
            if size != first {
                let advice = "crop or pad them to one size";
                fail!(InvalidArgument, "`pictures[{index}]` becomes {size}, but the first becomes {first}; {advice}");
            }
        }
        let (mut tensor, mut mappings) = (new_array(self.spec.dims(pictures.len(), first))?, Vec::new());
        for (index, pixels) in pictures.iter().enumerate() {
            mappings.push(self.write(
                pixels,
                Request { batch, ..Request::whole(pixels.picture) },
                &mut tensor,
                index,
            )?);
        }
        Ok(Batch { tensor, mappings })
    }

    /// Makes one batch of regions of a picture, whose sizes must agree once they are resized, cropped and padded.
    ///
    /// ```
    /// use tensorprep::ndarray::{Array3, s};
    /// use tensorprep::{Border, Pixels, Preprocessor, Region, Resize, Size, Sizing, Spec};
    ///
    /// let resize = Some(Resize::new(Sizing::Stretch(Size::square(112))));
    /// let (mut prep, photo) = (Preprocessor::new(Spec { resize, ..Spec::default() })?, Array3::from_elem((480, 640, 3), 9));
    /// let regions = [Region::Box([10.5, 20.25, 200.0, 180.0]), Region::Rect { x: -50, y: 0, size: Size::square(100) }];
    /// let batch = prep.run_regions(Pixels::try_from(&photo)?, &regions, &Border::default())?;
    /// assert_eq!(batch.tensor.slice(s![.., 0, 0, 0]).to_vec(), [9.0, 0.0]);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn run_regions<'a>(
        &mut self,
        pixels: impl Borrow<Pixels<'a>>,
        regions: &[Region],
        border: &Border,
    ) -> Result<Batch<T>> {
        let pixels = pixels.borrow();
        let plan = RegionsPlan::new(&self.spec, T::OUTPUT, pixels.picture, regions, border)?;
        let tensor = array_filled_by(plan.dims(), |output| plan.run(&&*pixels.data, output, &mut self.scratch))?;
        Ok(Batch { tensor, mappings: plan.mappings().to_vec() })
    }

    /// Cuts the frames of a clip into flattened patches, one in each row. A picture is a clip of one frame, and the
    /// last frame is repeated to fill its patches.
    ///
    /// ```
    /// use tensorprep::{Patches, PixelFormat, Pixels, Preprocessor, Resize, Size, Sizing, Spec};
    ///
    /// let sizing = Sizing::Area { min: 56 * 56, max: 28 * 28 * 1280, multiple_of: 28, frames: 1 };
    /// let mut prep = Preprocessor::new(Spec { resize: Some(Resize::new(sizing)), ..Spec::default() })?;
    /// let picture = Pixels::new(&[0; 100 * 60 * 4], Size::new(100, 60), PixelFormat::RGBA)?;
    /// let patches = prep.run_patches(&[picture], Patches { merge: 2, frames: 2, ..Patches::new(Size::square(14)) })?;
    /// assert_eq!(patches.dim(), (8 * 4, 3 * 2 * 14 * 14));
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub fn run_patches(&mut self, frames: &[Pixels], patches: Patches) -> Result<Array2<T>> {
        check_length("frames", frames.len(), 1, limits::BATCH)?;
        let first = self.spec.mapping(frames[0].size())?.size;
        let grid = patches.grid(first)?;
        let count = grid.width * grid.height;
        let patch =
            (patches.size.width * patches.size.height * self.spec.color.channels()).saturating_mul(patches.frames);
        let mut tensor = new_array([frames.len().div_ceil(patches.frames).saturating_mul(count), patch])?;
        let mut elements = tensor.as_slice_mut().unwrap_or_default();
        for (index, pixels) in frames.iter().enumerate() {
            let (plan, scratch) = self.plan(Request::whole(pixels.picture))?;
            let size = plan.mapping().size;
            if size != first {
                fail!(InvalidArgument, "`frames[{index}]` becomes {size}, but the first becomes {first}");
            }
            let (start, slot) = (index / patches.frames * count * patch, index % patches.frames);
            let slots = slot..if index + 1 == frames.len() { patches.frames } else { slot + 1 };
            plan.run_patches(&&*pixels.data, &mut elements, start, (patches, slots), scratch)?;
        }
        Ok(tensor)
    }

    fn largest_unpadded(&self, pictures: &[Pixels]) -> Result<Size> {
        pictures.iter().try_fold(Size::square(1), |largest, pixels| {
            let frame = Placement::new(&self.spec, pixels.size(), None)?.frame;
            Ok(largest.union(frame.size()))
        })
    }

    /// Writes picture `index` of a batch that has the right shape.
    fn write(&mut self, pixels: &Pixels, request: Request, batch: &mut ArrayRef4<T>, index: usize) -> Result<Mapping> {
        let Some(mut elements) = batch.as_slice_mut() else {
            fail!(InvalidArgument, "`out` must be in row-major order, with no gaps");
        };
        let (plan, scratch) = self.plan(request)?;
        plan.run(&&*pixels.data, &mut elements, index, scratch)?;
        Ok(plan.mapping())
    }

    /// The plan for a request, and the memory to run it in.
    fn plan(&mut self, request: Request) -> Result<(&Plan, &mut Scratch)> {
        if let Some(index) = self.plans.iter().position(|(known, _)| *known == request) {
            self.plans[..=index].rotate_right(1);
        } else {
            self.plans.insert(0, (request, Plan::new(&self.spec, T::OUTPUT, &request)?));
            self.plans.truncate(CACHED_PLANS);
        }
        Ok((&self.plans[0].1, &mut self.scratch))
    }
}
