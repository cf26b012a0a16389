//! Resizing tensors, and resampling dense outputs, such as masks and depth maps, to and from the source.

use tensorprep::stream::{DType, Resampler, Store};
use tensorprep::{Filter, InterpolateOptions, Library, MapOptions, Named, limits};
use wasm_bindgen::prelude::*;

use super::mapping::read_mapping;
use crate::js::{Allocate, Borrowed, Field, Kind, Result, Unknown, fail, with_scratch};

/// Resizes the last two axes of a tensor.
#[wasm_bindgen]
pub fn interpolate(tensor: &Borrowed, size: &Unknown, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (tensor, size) = (tensor.read()?, Field::new("size", size)?.size(limits::SIDE)?);
    let options = Field::new("options", options)?;
    let [like, filter, antialias, align_corners] =
        &*options.options(&["like", "filter", "antialias", "alignCorners"])?;
    let options = InterpolateOptions {
        like: like
            .optional(|like| read_among(like, &[Library::TorchF32, Library::OpenCv, Library::OpenCvF32]))?
            .unwrap_or(Library::TorchF32),
        filter: filter.optional(read_filter)?.unwrap_or(Filter::Bilinear),
        antialias: antialias.flag_or(false)?,
        align_corners: align_corners.flag_or(false)?,
    };
    let tensor = tensor.view()?;
    let store = values_of(tensor.dtype(), options.filter);
    write(&Resampler::interpolate(&tensor, size, &options, store)?, store, allocate)
}

/// Takes a model's dense output to the size of the source.
#[wasm_bindgen(js_name = mapToSource)]
pub fn map_to_source(mapping: &Unknown, tensor: &Borrowed, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (mapping, tensor) = (read_mapping(&Field::new("mapping", mapping)?)?, tensor.read()?);
    let options = Field::new("options", options)?;
    let [filter, align_corners, fill, reduce] = &*options.options(&["filter", "alignCorners", "fill", "reduce"])?;
    let (options, store) = read_map_options([filter, align_corners, fill, reduce], tensor.dtype)?;
    write(&Resampler::to_source(&mapping, &tensor.view()?, &options, store)?, store, allocate)
}

/// Reads the options of the way to the source, whose defaults depend on the tensor's `dtype`.
pub fn read_map_options(
    [filter, align_corners, fill, reduce]: [&Field; 4],
    dtype: DType,
) -> Result<(MapOptions, Store)> {
    let (reduce, fill) = (reduce.optional(read_reduce)?, fill.optional(Field::number)?);
    let (filter, align_corners) = (filter.optional(read_filter)?, align_corners.flag_or(false)?);
    let filter = match filter {
        Some(filter) => filter,
        None if dtype.is_float() || reduce.is_some() => Filter::Bilinear,
        None if dtype.is_for_labels() || dtype == DType::Bool => Filter::NearestExact,
        None => fail!(
            InvalidArgument,
            "a tensor of {dtype} may hold labels or levels, so it needs options.filter: 'nearest-exact' for labels, \
             or 'bilinear' for levels such as a matte; or else options.reduce"
        ),
    };
    Ok((MapOptions { filter, align_corners, fill }, reduce.unwrap_or(values_of(dtype, filter))))
}

/// Takes a map at the size of the source to the size of the tensor.
#[wasm_bindgen(js_name = mapFromSource)]
pub fn map_from_source(mapping: &Unknown, tensor: &Borrowed, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (mapping, tensor) = (read_mapping(&Field::new("mapping", mapping)?)?, tensor.read()?);
    let options = Field::new("options", options)?;
    let [filter, fill, dtype] = &*options.options(&["filter", "fill", "dtype"])?;
    let filter = filter.optional(read_filter)?.unwrap_or(Filter::NearestExact);
    let options = MapOptions { fill: fill.optional(Field::number)?, ..MapOptions::new(filter) };
    let tensor = tensor.view()?;
    let store = Store::Values(dtype.choice_or(tensor.dtype())?);
    write(&Resampler::from_source(&mapping, &tensor, &options, store)?, store, allocate)
}

/// Reads one of the filters that tensors have.
pub fn read_filter(filter: &Field) -> tensorprep::Result<Filter> {
    use Filter::{Area, Bicubic, Bilinear, Nearest, NearestExact};
    read_among(filter, &[Nearest, NearestExact, Bilinear, Bicubic, Area])
}

/// Reads one of a subset of variants, so that an error lists no others.
fn read_among<T: Named, const N: usize>(field: &Field, variants: &[T; N]) -> tensorprep::Result<T> {
    Ok(variants[field.position_in(&variants.map(T::name))?])
}

/// Reads `'argmax'` or `{ above }`.
pub fn read_reduce(reduce: &Field) -> tensorprep::Result<Store> {
    if reduce.kind() == Kind::Object {
        let [above] = &*reduce.options(&["above"])?;
        return above.number().map(Store::Above);
    }
    reduce.position_in(&["argmax"]).map(|_| Store::Argmax).map_err(|_| reduce.must_be(&"'argmax' or { above }"))
}

/// The nearest filters keep the element type, and the others give float32.
fn values_of(dtype: DType, filter: Filter) -> Store {
    Store::Values(if filter.is_nearest() { dtype } else { DType::Float32 })
}

fn write(resampler: &Resampler, store: Store, allocate: &Allocate) -> Result<()> {
    let mut output = allocate.typed_result_of(resampler.dims(), store.dtype())?;
    Ok(with_scratch(|scratch| resampler.write(&mut output, scratch))?)
}
