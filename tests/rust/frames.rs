//! The fused pass against the real Python libraries.

use serde_json::{Value as Json, json};
use tensorprep::buffer::Scratch;
use tensorprep::error::Result;
use tensorprep::pipeline::{Plan, Request, Spec, Target};
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::json::field;
use crate::seeded::{cases, digest, noise};

pub fn plan(spec: &Json, source: &Json, framing: &Json) -> Result<Plan> {
    Plan::new(&Spec::read(&field("spec", spec))?, &Request::read(&field("source", source), &field("", framing))?)
}

pub fn run(plan: &Plan, input: &[u8], scratch: &mut Scratch) -> Vec<u8> {
    let mut output = vec![0xa5_u8; plan.output_bytes(0)];
    plan.run(&input, &mut output, Target::default(), scratch).unwrap();
    output
}

#[test]
fn exact_cases_equal_python_byte_for_byte() {
    let mut scratch = Scratch::default();
    let fixtures = [include_str!("../fixtures/resize.json"), include_str!("../fixtures/pipelines.json")];
    let exact: Vec<_> = fixtures.into_iter().flat_map(cases).filter(|case| case["digest"].is_string()).collect();
    assert!(exact.len() > 300);
    for case in exact {
        let plan = plan(&case["spec"], &case["source"], &case).unwrap();
        let input = noise(case["seed"].as_u64().unwrap() as u32, plan.storage().bytes);
        assert_eq!(json!(plan.dims()), case["dims"], "{case}");
        assert_eq!(digest(&run(&plan, &input, &mut scratch)), case["digest"], "{case}");
    }
}
