//! Regions of one picture.

use tensorprep::stream::RegionsPlan;
use tensorprep::{Border, Region, Size, Spec, limits};
use wasm_bindgen::prelude::*;

use super::spec::read_spec;
use crate::js::{Bytes, Field, Kind, Record, Result, ToJs, Unknown, check_attached, fail, read_picture, with_scratch};
use crate::outputs::read_transform;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = "
/** What regions become, and what they read. */
export interface RegionsInfo { dims: number[]; mappings: Mapping[]; copy: CopyPlan }
";

/// One call's regions. They are read when the call is made, and planned once its picture has been decoded.
#[wasm_bindgen]
pub struct Regions {
    spec: Spec,
    regions: Vec<Region>,
    border: Border,
    plan: Option<RegionsPlan>,
}

#[wasm_bindgen]
impl Regions {
    /// `options` has the `border` and its `value`.
    #[wasm_bindgen(constructor)]
    pub fn new(spec: &Unknown, regions: &Unknown, options: &Unknown) -> Result<Self> {
        let spec = read_spec("spec", spec)?;
        let regions = Field::new("regions", regions)?.items(limits::BATCH, read_region)?;
        let border = read_border(&Field::new("options", options)?, spec.color.channels())?;
        Ok(Self { spec, regions, border, plan: None })
    }

    /// Plans for the picture that `source` describes and that errors call `name`.
    #[wasm_bindgen(unchecked_return_type = "RegionsInfo")]
    pub fn plan(&mut self, name: &str, source: &Unknown) -> Result<JsValue> {
        let picture = read_picture(&Field::new(name, source)?)?;
        let plan =
            self.plan.insert(RegionsPlan::new(&self.spec, self.spec.dtype, picture, &self.regions, &self.border)?);
        let result = Record::new().with("dims", &&plan.dims()[..]).with("mappings", &plan.mappings());
        Ok(result.with("copy", &plan.storage()).into())
    }

    /// Writes the batch that was planned.
    pub fn run(&self, input: &Bytes, mut output: Bytes) -> Result<()> {
        let plan = self.planned()?;
        check_attached(input, plan.storage().bytes, &output, plan.output_bytes())?;
        Ok(with_scratch(|scratch| plan.run(input, &mut output, scratch))?)
    }

    /// One of the regions that were planned, as data for the shaders.
    #[wasm_bindgen(js_name = gpuProgram, unchecked_return_type = "GpuProgram")]
    pub fn gpu_program(&self, index: usize) -> Result<JsValue> {
        Ok(self.planned()?.gpu_program(index)?.to_js())
    }

    fn planned(&self) -> Result<&RegionsPlan> {
        let Some(plan) = &self.plan else { fail!(InvalidArgument, "the regions have not been planned") };
        Ok(plan)
    }
}

/// Other keys, such as a detection's score, are ignored.
fn read_region(region: &Field) -> tensorprep::Result<Region> {
    let members = &*region.members(&["box", "transform", "quad", "x", "y", "width", "height"])?;
    let [edges, transform, quad, x, y, width, height] = members;
    let (read, form): (_, &[_]) = if edges.is_given() {
        (Region::Box(edges.array()?), &[edges])
    } else if transform.is_given() {
        (Region::Transform(read_transform(transform)?), &[transform])
    } else if quad.is_given() {
        (Region::Quad(bytemuck::cast(quad.array::<8>()?)), &[quad])
    } else if members.iter().any(Field::is_given) {
        let (x, y) = (read_start(x)?, read_start(y)?);
        return Ok(Region::Rect { x, y, size: Size::new(width.side()?, height.side()?) });
    } else {
        return Err(region.must_be(&"{ x, y, width, height }, { box }, { transform } or { quad }"));
    };
    region.check_one_form(form, members)?;
    Ok(read)
}

fn read_start(start: &Field) -> tensorprep::Result<i32> {
    if matches!(start.kind(), Kind::Number(value) if value.fract().abs() > 0.0) {
        return Err(start.must_be(&"a whole number (for fractions, give { box })"));
    }
    Ok(start.integer(i32::MIN.into(), i32::MAX.into())? as i32)
}

fn read_border(options: &Field, channels: usize) -> tensorprep::Result<Border> {
    let [border, value] = &*options.members(&["border", "value"])?;
    if border.optional(|border| border.position_in(&["constant", "edge"]))? != Some(1) {
        return value.per_channel_or(0.0, channels).map(Border::Constant);
    }
    if value.is_given() {
        fail!(InvalidArgument, "{value} is only for the border 'constant', not for 'edge'");
    }
    Ok(Border::Edge)
}
