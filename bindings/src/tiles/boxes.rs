//! Merging the boxes that several windows found.

use tensorprep::MergeOptions;
use tensorprep::stream::{Output, merge_records};
use wasm_bindgen::prelude::*;

use crate::js::{Allocate, Borrowed, Field, Result, Unknown};

/// Non-maximum suppression, or greedy merging.
#[wasm_bindgen(js_name = mergeBoxes)]
pub fn merge_boxes(records: &Borrowed, options: &Unknown, allocate: &Allocate) -> Result<()> {
    let (records, options) = (records.read()?, Field::new("options", options)?);
    let [metric, threshold, merge] = &*options.options(&["metric", "threshold", "merge"])?;
    let default = MergeOptions::default();
    let options = MergeOptions {
        metric: metric.choice_or(default.metric)?,
        threshold: threshold.number_or(default.threshold)?,
        merge: merge.flag_or(default.merge)?,
    };
    let kept = merge_records(&records.view()?, &options)?;
    allocate.result_of(&[kept.len()])?.write(0, bytemuck::cast_slice(&kept));
    Ok(())
}
