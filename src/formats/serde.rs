//! The formats through serde. Input is parsed to a tree, which the same readers take as they do JavaScript's values.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::field::Field;
use super::json::{Json, ToJson};
use super::value::{Kind, Value};
use crate::base::error::Result;

/// A parsed value, or `None` for a missing key.
impl Value for Option<&serde_json::Value> {
    fn kind(&self) -> Result<Kind> {
        use serde_json::Value::*;
        Ok(match self {
            None => Kind::Absent,
            Some(Null) => Kind::Null,
            Some(Bool(flag)) => Kind::Bool(*flag),
            Some(Number(number)) => number.as_f64().map_or(Kind::Other("past the range of float64"), Kind::Number),
            Some(String(_)) => Kind::Text,
            Some(Array(items)) => Kind::List(items.len()),
            Some(Object(_)) => Kind::Object,
        })
    }

    fn keys(&self) -> Result<Vec<String>> {
        Ok(self.and_then(|value| value.as_object()).into_iter().flat_map(|object| object.keys().cloned()).collect())
    }

    fn member(&self, key: &str) -> Result<Box<dyn Value + '_>> {
        Ok(Box::new(self.and_then(|value| value.get(key))))
    }

    fn item(&self, index: usize) -> Result<Box<dyn Value + '_>> {
        Ok(Box::new(self.and_then(|value| value.get(index))))
    }

    fn text(&self, limit: usize) -> Option<String> {
        Some(self.as_ref()?.as_str()?.chars().take(limit).collect())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        /// Up to here, float64 holds every whole number.
        const EXACT: f64 = (1_u64 << 53) as f64;
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            // As `JSON.stringify` writes it: 224, and not 224.0.
            Self::Number(value) if value.fract() == 0.0 && value.abs() <= EXACT => {
                serializer.serialize_i64(*value as i64)
            }
            Self::Number(value) => serializer.serialize_f64(*value),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Numbers(values) => serializer.collect_seq(values.iter().copied().map(Self::Number)),
            Self::Object(members) => serializer.collect_map(members.iter().map(|(key, value)| (key, value))),
        }
    }
}

/// Implements `Deserialize` by a reader, and `Serialize` by a writer. Errors call the value what JavaScript's do.
macro_rules! impl_serde {
    ($type:ty, $name:literal, $read:expr $(, $write:expr)?) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let (parsed, read): (_, fn(&Field) -> Result<Self>) = (serde_json::Value::deserialize(deserializer)?, $read);
                let value = Field::new($name, &Some(&parsed)).and_then(|field| read(&field));
                value.map_err(|error| de::Error::custom(error.json_message()))
            }
        }

        $(impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let write: fn(&Self) -> Result<Json> = $write;
                write(self).map_err(ser::Error::custom)?.serialize(serializer)
            }
        })?
    };
}

#[cfg(feature = "frames")]
impl_serde!(crate::frames::Spec, "spec", |spec| spec.read(), |spec| Ok(spec.to_json()));

#[cfg(feature = "audio")]
impl_serde!(
    crate::audio::AudioSpec,
    "spec",
    |spec| {
        let spec: Self = spec.read()?;
        crate::audio::AudioPlan::new(&spec, spec.sample_rate).map(|_| spec)
    },
    |spec| Ok(spec.to_json())
);

#[cfg(any(feature = "frames", feature = "audio"))]
impl_serde!(super::export::Export, "file", |file| file.read());

#[cfg(feature = "augment")]
impl_serde!(crate::augment::ClipParams, "params", |params| params.read(), |params| Ok(params.to_json()));

#[cfg(feature = "augment")]
impl_serde!(crate::augment::SampleParams, "params", |params| params.read(), |params| Ok(params.to_json()));

#[cfg(feature = "scaling")]
impl_serde!(
    crate::scaling::Scaler,
    "json",
    |json| super::state::read_scaler(json).map(|(stateless, fit)| Self { stateless, fit }),
    |scaler| super::state::write_scaler(&scaler.stateless, scaler.borrowed_fit()?)
);

#[cfg(feature = "scaling")]
impl_serde!(crate::scaling::BatchNorm2d, "json", |json| super::state::read_batch_norm(json).map(Self), |layer| {
    super::state::write_batch_norm(&layer.0)
});
