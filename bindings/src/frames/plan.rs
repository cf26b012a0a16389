//! Plans, for the CPU and for the GPU.

use std::ops::Range;

use js_sys::Int32Array;
use tensorprep::stream::{self, GpuProgram, Request};
use tensorprep::{Patches, limits};
use wasm_bindgen::prelude::*;

use super::spec::read_spec;
use crate::js::{Bytes, Field, Record, Result, ToJs, Unknown, check_attached, read_picture, with_scratch};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** What a plan produces, and what it reads. */
export interface PlanInfo { dims: number[]; mapping: Mapping; unpadded: Size; copy: CopyPlan }
/** How a picture is cut into patches. It fills the temporal slots `from..to` of each patch, by default all. */
export interface Patching { size: Size; merge?: number; frames?: number; from?: number; to?: number }
export interface GpuProgram {
  dims: number[]; mapping: Mapping; copy: CopyPlan;
  words: Int32Array<ArrayBuffer>; grid: [number, number]; intermediateBytes: number; rectify?: GpuProgram;
}
";

fn read_request(name: &str, source: &Unknown, roi: &Unknown, batch: &Unknown) -> tensorprep::Result<Request> {
    let whole = Request::whole(read_picture(&Field::new(name, source)?)?);
    Ok(Request {
        roi: Field::new("roi", roi)?.optional(|roi| roi.rect(limits::BYTES))?.unwrap_or(whole.roi),
        batch: Field::new("batch", batch)?.optional(|batch| batch.size(limits::SIDE))?,
        ..whole
    })
}

fn read_patching(field: &Field) -> tensorprep::Result<(Patches, Range<usize>)> {
    let [size, merge, frames, from, to] = &*field.members(&["size", "merge", "frames", "from", "to"])?;
    let count = |field: &Field, default| field.count_or(default, 0, limits::BATCH);
    let patches = Patches { size: size.size(limits::SIDE)?, merge: count(merge, 1)?, frames: count(frames, 1)? };
    Ok((patches, count(from, 0)?..count(to, patches.frames)?))
}

/// The mapping that a spec gives a picture of `size`, without making a plan.
#[wasm_bindgen(js_name = mappingOf, unchecked_return_type = "Mapping")]
pub fn mapping_of(spec: &Unknown, size: &Unknown) -> Result<JsValue> {
    let size = Field::new("source", size)?.size(limits::SIDE)?;
    Ok(read_spec("spec", spec)?.mapping(size)?.to_js())
}

/// A spec compiled for one shape of input.
#[wasm_bindgen]
pub struct Plan(stream::Plan);

#[wasm_bindgen]
impl Plan {
    /// Plans for the picture that `source` describes and that errors call `name`.
    #[wasm_bindgen(constructor)]
    pub fn new(spec: &Unknown, name: &str, source: &Unknown, roi: &Unknown, batch: &Unknown) -> Result<Self> {
        let (request, spec) = (read_request(name, source, roi, batch)?, read_spec("spec", spec)?);
        Ok(Self(stream::Plan::new(&spec, spec.dtype, &request)?))
    }

    /// What it produces, and what it reads.
    #[wasm_bindgen(unchecked_return_type = "PlanInfo")]
    pub fn outline(&self) -> JsValue {
        let result = Record::new().with("dims", &&self.0.dims()[..]).with("mapping", &self.0.mapping());
        result.with("unpadded", &self.0.unpadded()).with("copy", &self.0.storage()).into()
    }

    /// Writes picture `index` of a batch.
    pub fn run(&self, input: &Bytes, mut output: Bytes, index: usize) -> Result<()> {
        check_attached(input, self.0.storage().bytes, &output, self.0.output_bytes(index + 1))?;
        Ok(with_scratch(|scratch| self.0.run(input, &mut output, index, scratch))?)
    }

    /// The stored rows that each band reads.
    #[wasm_bindgen(unchecked_return_type = "{ y: number; height: number }[]")]
    pub fn bands(&self) -> JsValue {
        let band = |rows: Range<usize>| Record::new().with("y", &rows.start).with("height", &rows.len());
        self.0.bands().into_iter().map(band).collect::<Vec<_>>().as_slice().to_js()
    }

    /// Writes one band of picture `index` of a batch. `input` starts at the band's first row.
    #[wasm_bindgen(js_name = runBand)]
    pub fn run_band(&self, band: usize, input: &Bytes, mut output: Bytes, index: usize) -> Result<()> {
        check_attached(input, 0, &output, self.0.output_bytes(index + 1))?;
        Ok(with_scratch(|scratch| self.0.run_band(band, input, &mut output, index, scratch))?)
    }

    /// Writes the picture from element `start`, as it is or as `Patching` says.
    pub fn store(&self, input: &Bytes, mut output: Bytes, start: usize, patching: &Unknown) -> Result<()> {
        check_attached(input, self.0.storage().bytes, &output, 0)?;
        let patching = Field::new("patches", patching)?.optional(read_patching)?;
        Ok(with_scratch(|scratch| match patching {
            Some(patching) => self.0.run_patches(input, &mut output, start, patching, scratch),
            None => self.0.run_from(input, &mut output, start, scratch),
        })?)
    }
}

/// A plan as data for the shaders.
#[wasm_bindgen(js_name = gpuProgram, unchecked_return_type = "GpuProgram")]
pub fn gpu_program(spec: &Unknown, name: &str, source: &Unknown, roi: &Unknown, batch: &Unknown) -> Result<JsValue> {
    let (request, spec) = (read_request(name, source, roi, batch)?, read_spec("spec", spec)?);
    Ok(GpuProgram::new(&spec, spec.dtype, &request)?.to_js())
}

impl ToJs for GpuProgram {
    fn to_js(&self) -> JsValue {
        Record::new()
            .with("dims", &&self.dims[..])
            .with("mapping", &self.mapping)
            .with("copy", &self.storage)
            .with("words", &JsValue::from(Int32Array::from(&self.words[..])))
            .with("grid", &&self.grid[..])
            .with("intermediateBytes", &(self.intermediate_bytes as f64))
            .with_optional("rectify", self.rectify.as_deref().map(Self::to_js))
            .into()
    }
}

/// The WGSL that declares the layout of a program's `words`.
#[wasm_bindgen(js_name = gpuDeclarations)]
pub fn gpu_declarations() -> js_sys::JsString {
    GpuProgram::WGSL.into()
}
