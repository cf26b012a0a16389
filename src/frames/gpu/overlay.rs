//! The way back to the source and the painting of a mask, as data for one compute pass.

use bytemuck::{Zeroable, bytes_of, bytes_of_mut, cast, cast_slice};

use super::layout::{self, Overlay};
use super::tables::{PositionTable, push_table, warp_filter};
use crate::base::error::{Result, fail};
use crate::base::geometry::{Rect, Size};
use crate::base::memory::{reserve, zeroed};
use crate::base::tensor::{DType, TensorRef, check_rank, element_count};
use crate::kernel::BLOCK;
use crate::outputs::plane::plane_size;
use crate::outputs::{Job, MapOptions, Mapping, Method, Paint, Resampler, Shader, Store, Warped};

/// [`map_to_source`](crate::map_to_source) and then [`mask_to_rgba`](crate::mask_to_rgba), for a shader to apply to a
/// tensor that stays on the GPU.
///
/// ```
/// use tensorprep::stream::{DType, OverlayProgram, Store};
/// use tensorprep::{Filter, MapOptions, Mapping, Paint, Size};
///
/// let mapping = Mapping::of_resize(Size::new(64, 48), Size::square(8));
/// let (options, red) = (MapOptions::new(Filter::Bilinear), Paint::Color([255, 0, 0, 255]));
/// let program = OverlayProgram::new(&mapping, DType::Float16, &[1, 8, 8], &options, Store::Above(0.0), red)?;
/// assert_eq!((program.size, program.tensor_bytes), (Size::new(64, 48), 128));
/// # Ok::<(), tensorprep::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OverlayProgram {
    /// The size of the source, and so of the picture that is painted.
    pub size: Size,
    /// The size of the tensor that the shader reads.
    pub tensor_bytes: usize,
    /// The contents of a storage buffer of the type `Overlay` in [`GpuProgram::WGSL`](super::GpuProgram::WGSL).
    pub words: Vec<i32>,
    /// Whether the mask is uint8 that is painted as levels, unless the shader finds no value above 1 in it.
    pub may_be_binary: bool,
}

impl OverlayProgram {
    /// Builds the tables for a tensor of `dtype` and `dims`, and refuses what the CPU would, as far as that is known
    /// without the values. So one colour is refused for any argmax of more than two classes, and for no other labels:
    /// those past 1 stay transparent.
    ///
    /// The shader does not round what it interpolates, so [`Store::Values`] must be float32 unless the filter is a
    /// nearest one and keeps the type.
    pub fn new(
        mapping: &Mapping,
        dtype: DType,
        dims: &[usize],
        options: &MapOptions,
        store: Store,
        paint: Paint,
    ) -> Result<Self> {
        check_rank("output", dims.len())?;
        let tensor_bytes = element_count(dims, dtype)? * dtype.size();
        let keeps_values = store.dtype() == DType::Float32 || store.dtype() == dtype && options.filter.is_nearest();
        if dtype == DType::Float64 || !(keeps_values || matches!(store, Store::Argmax | Store::Above(_))) {
            fail!(Unsupported, "the GPU cannot take a tensor of {dtype} to a mask of {}", store.dtype());
        }
        // Only the shapes of these two are read.
        let tensor = TensorRef { name: "output", dtype, dims, data: &(&[] as &[u8]) };
        let Resampler { job, method } = &Resampler::to_source(mapping, &tensor, options, store)?;
        let mask = TensorRef { name: "mask", dtype: store.dtype(), dims: &job.dims, ..tensor };
        let (size, fill) = (plane_size(&mask)?, fill_of(job));

        let (reduce, threshold, is_binary) = match store {
            Store::Argmax => (layout::ARGMAX, 0.0, job.classes == 2),
            Store::Above(threshold) => (layout::ABOVE, threshold as f32, fill <= 1.0),
            _ => (0, 0.0, dtype != DType::Uint8),
        };
        let mut overlay = Overlay {
            encoding: match dtype {
                DType::Int8 | DType::Int16 | DType::Int32 | DType::Int64 => layout::SIGNED,
                _ if dtype.is_float() => layout::FLOATING,
                _ => 0,
            },
            element_bytes: dtype.size() as u32,
            map_width: job.input.width as i32,
            map_height: job.input.height as i32,
            classes: job.classes as i32,
            fill,
            reduce,
            threshold,
            ..Overlay::zeroed()
        };
        let mut tables = match Shader::new(paint, &mask, &|| is_binary)? {
            Shader::Matte { color, opaque } => {
                (overlay.color, overlay.opaque) = (cast(color), opaque);
                Vec::new()
            }
            Shader::Lookup(palette) => {
                overlay.labels = palette.len() as i32 - 2;
                palette
            }
        };
        overlay.first_table = tables.len() as i32;
        let (input, covered) = match method {
            Method::Separable(separable) => {
                let ([horizontal, vertical], [x, y]) = (&separable.tables, separable.origin);
                push_table(&mut tables, horizontal);
                overlay.second_table = tables.len() as i32;
                push_table(&mut tables, vertical);
                (Rect::spanning(x..job.input.width, y..job.input.height), separable.covered)
            }
            Method::Warped(warped) => {
                overlay.warp = warp_filter(&warped.warp);
                (warped.warp.input, push_positions(&mut tables, warped, job)?)
            }
        };
        (overlay.input, overlay.covered) = (input.into(), covered.into());

        let mut words = cast_slice(bytes_of(&overlay)).to_vec();
        reserve(&mut words, tables.len())?;
        words.extend_from_slice(&tables);
        Ok(Self { size, tensor_bytes, words, may_be_binary: overlay.opaque > 1.0 })
    }
}

/// The fill as the painter reads it, once it has been rounded to the mask's type.
fn fill_of(job: &Job) -> f32 {
    let (dtype, element, mut fill) = (job.store.dtype(), u64::from_ne_bytes(job.fill), 0.0);
    dtype.convert(&bytes_of(&element)[..dtype.size()], DType::Float32, bytes_of_mut(&mut fill));
    fill
}

/// Appends the positions of a warp, and gives the area that they are for. That is the bounding box of the tiles that
/// the model saw, since a region is often a small part of its source.
fn push_positions(tables: &mut Vec<i32>, warped: &Warped, job: &Job) -> Result<Rect> {
    let (Warped { warp, area, .. }, blocks, mut bounds) = (warped, Warped::tile_blocks(job), None);
    warp.for_each_tile(*area, blocks, &mut |tile, patch| {
        if warped.overlaps_input(patch) {
            bounds = Some(tile.union(bounds.unwrap_or(tile)));
        }
    });
    let bounds = bounds.unwrap_or(Rect::new(0, 0, 0, 0));
    let (mut positions, mut covered) = (PositionTable::push(tables, warp, bounds)?, zeroed(blocks * BLOCK)?);
    warp.for_each_tile(*area, blocks, &mut |tile, patch| {
        if warped.mark_covered(tile, patch, &mut covered) {
            positions.locate(tile, patch, Some(&covered));
        }
    });
    Ok(bounds)
}
