//! A user's program on the feature `serde`. It takes a command and a file of JSON, and prints JSON.

use std::error::Error;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_str, from_value, json};
use tensorprep::ndarray::{Array2, Array3};
use tensorprep::*;

/// What a type makes of some JSON: the same written back, or the message that refuses it.
fn reread<T: Serialize + DeserializeOwned>(json: &Value) -> Value {
    from_str::<T>(&json.to_string()).map_or_else(|error| json!(error.to_string()), |value| json!(value))
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, command, path] = &std::env::args().collect::<Vec<_>>()[..] else { return Err("two arguments".into()) };
    let input: Value = from_str(&std::fs::read_to_string(path)?)?;
    let output = match command.as_str() {
        "run" => {
            let file: Export = from_str(&input["file"].to_string())?;
            let largest = file.verify()?;
            let picture = Array3::from_shape_vec(
                from_value::<[usize; 3]>(input["dims"].clone())?,
                from_value(input["data"].clone())?,
            )?;
            let tensor = Preprocessor::new(file.spec()?)?.run(Pixels::try_from(&picture)?)?.tensor;
            json!({ "largest": largest, "dims": tensor.shape(), "data": tensor.as_slice() })
        }
        "fit" => {
            let options = ScalerOptions {
                normtype: NormType::named(input["normtype"].as_str().ok_or("a name")?),
                axes: Some(vec![0]),
                ..ScalerOptions::default()
            };
            let mut scaler = from_value::<Option<Scaler>>(input["scaler"].clone())?.map_or(Scaler::new(options), Ok)?;
            let rows = Array2::<f64>::from_shape_vec(
                from_value::<[usize; 2]>(input["dims"].clone())?,
                from_value(input["data"].clone())?,
            )?;
            scaler.partial_fit(&rows)?;
            json!({ "scaler": scaler, "scaled": scaler.transform(&rows)?.as_slice() })
        }
        "reread" => {
            let reread = |case: &Value| match case[0].as_str() {
                Some("Spec") => reread::<Spec>(&case[1]),
                Some("AudioSpec") => reread::<AudioSpec>(&case[1]),
                Some("Scaler") => reread::<Scaler>(&case[1]),
                Some("BatchNorm2d") => reread::<BatchNorm2d>(&case[1]),
                Some("ClipParams") => reread::<ClipParams>(&case[1]),
                Some("SampleParams") => reread::<SampleParams>(&case[1]),
                _ => json!(from_value::<Export>(case[1].clone()).err().map(|error| error.to_string())),
            };
            input.as_array().ok_or("a list")?.iter().map(reread).collect()
        }
        _ => json!({
            "Spec": { "imagenet": Spec::imagenet(), "clip": Spec::clip(), "yolo": Spec::yolo(), "vjepa2": Spec::vjepa2() },
            "AudioSpec": { "desed": AudioSpec::desed(), "whisper": AudioSpec::whisper() },
        }),
    };
    println!("{output}");
    Ok(())
}
