//! Settings drawn from the fuzzer's bytes. They are mostly valid, so that runs get past the readers.

#[path = "../../tests/rust/json.rs"]
mod json;

pub use json::{field, to_json};
use libfuzzer_sys::arbitrary::Unstructured;
use serde_json::{Value as Json, json};
use tensorprep::data::Field;

const EXTREMES: [f64; 14] = [
    0.0,
    -0.0,
    -1.0,
    0.5,
    5e-324,
    1.2e-38,
    3e38,
    -3e38,
    1e154,
    f64::MAX,
    f64::MIN,
    32768.0,
    2147483647.0,
    4294967296.0,
];

/// The fuzzer's bytes as choices. Once they run out, each choice is the first.
pub struct Draw<'a>(Unstructured<'a>);

impl<'a> Draw<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn integer(&mut self, min: usize, max: usize) -> usize {
        self.0.int_in_range(min..=max).unwrap_or(min)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.integer(1, count) == count
    }

    /// One of `names`, which are separated by spaces.
    pub fn name(&mut self, names: &'static str) -> &'static str {
        names.split(' ').nth(self.integer(0, names.matches(' ').count())).unwrap()
    }

    /// A number from 0 to `max`, or now and then an extreme one.
    pub fn number(&mut self, max: f64) -> f64 {
        if self.one_in(16) {
            EXTREMES[self.integer(0, EXTREMES.len() - 1)]
        } else {
            self.integer(1, 256) as f64 / 256.0 * max
        }
    }

    pub fn side(&mut self) -> usize {
        let max = if self.one_in(128) {
            32_768
        } else if self.one_in(8) {
            256
        } else {
            40
        };
        self.integer(1, max)
    }

    pub fn size(&mut self) -> Json {
        json!({ "width": self.side(), "height": self.side() })
    }

    /// A rectangle inside a picture.
    pub fn rect(&mut self, width: usize, height: usize) -> Json {
        let (x, y) = (self.integer(0, width - 1), self.integer(0, height - 1));
        let (width, height) = (self.integer(1, width - x), self.integer(1, height - y));
        json!({ "x": x, "y": y, "width": width, "height": height })
    }

    pub fn list(&mut self, len: usize, mut item: impl FnMut(&mut Self) -> Json) -> Json {
        (0..len).map(|_| item(self)).collect()
    }

    /// Gives `object` a member, half the time.
    pub fn maybe(&mut self, object: &mut Json, key: &str, value: impl FnOnce(&mut Self) -> Json) {
        if self.one_in(2) {
            object[key] = value(self);
        }
    }

    /// Bytes that repeat with an odd period, so that rows differ.
    pub fn pixels(&mut self, len: usize) -> Vec<u8> {
        let pattern: [u8; 7] = self.0.arbitrary().unwrap_or_default();
        let mut bytes = pattern.repeat(len.div_ceil(pattern.len()));
        bytes.truncate(len);
        bytes
    }

    pub fn clip_params(&mut self, width: usize, height: usize, crop_size: usize) -> Json {
        let (steps, boxes) = (self.integer(0, 4), self.integer(0, 2));
        let mut params = json!({
            "ops": self.list(steps, Self::operation),
            "crop": self.rect(width, height),
            "flip": self.one_in(2),
            "erase": self.list(boxes, |draw| draw.rect(crop_size, crop_size)),
            "noiseSeed": self.integer(0, 255),
        });
        self.maybe(&mut params, "cropEnd", |draw| draw.rect(width, height));
        params
    }

    fn operation(&mut self) -> Json {
        let op = self.name(
            "autoContrast equalize invert rotate posterize solarize solarizeAdd color contrast brightness sharpness \
             shearX shearY translateX translateY",
        );
        let arg = match op {
            "autoContrast" | "equalize" | "invert" => return json!({ "op": op }),
            "posterize" => self.number(8.0).floor(),
            "solarize" | "solarizeAdd" => self.number(256.0),
            "rotate" => self.number(768.0) - 384.0,
            "translateX" | "translateY" => self.number(128.0) - 64.0,
            _ => self.number(8.0) - 4.0,
        };
        json!({ "op": op, "arg": arg })
    }

    /// `json` as an argument, now and then with one part of it spoilt. `FUZZ_SHOW` in the environment prints it.
    pub fn argument(&mut self, name: &str, mut json: Json) -> Field {
        if self.one_in(8) {
            self.spoil(&mut json);
        }
        if std::env::var_os("FUZZ_SHOW").is_some() {
            eprintln!("{name} = {json}");
        }
        field(name, &json)
    }

    fn spoil(&mut self, json: &mut Json) {
        let mut parts: Vec<&mut Json> = match json {
            Json::Array(items) => items.iter_mut().collect(),
            Json::Object(members) => members.values_mut().collect(),
            _ => Vec::new(),
        };
        let index = self.integer(0, parts.len());
        if let Some(part) = parts.get_mut(index) {
            return self.spoil(part);
        }
        *json = match self.integer(0, 7) {
            0 => Json::Null,
            1 => json!("text"),
            2 => json!([]),
            3 => json!({}),
            4 => json!([json.take()]),
            5 => self.side().into(),
            _ => EXTREMES[self.integer(0, EXTREMES.len() - 1)].into(),
        };
    }
}
