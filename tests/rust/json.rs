//! JSON in the place of JavaScript's values.

use serde_json::Value as Json;
use tensorprep::data::{Data, Field, Kind, Value};

struct Node(Option<Json>);

impl Data for Node {
    fn kind(&self) -> Kind {
        match &self.0 {
            None => Kind::Absent,
            Some(Json::Null) => Kind::Null,
            Some(Json::Bool(flag)) => Kind::Bool(*flag),
            Some(Json::Number(number)) => Kind::Number(number.as_f64().unwrap_or(f64::NAN)),
            Some(Json::String(text)) => Kind::Text(text.clone()),
            Some(Json::Array(items)) => Kind::List(items.len()),
            Some(Json::Object(_)) => Kind::Object,
        }
    }

    fn get(&self, key: &str) -> Box<dyn Data> {
        Box::new(Self(self.0.as_ref().and_then(|json| json.get(key)).cloned()))
    }

    fn at(&self, index: usize) -> Box<dyn Data> {
        Box::new(Self(self.0.as_ref().and_then(|json| json.get(index)).cloned()))
    }

    fn keys(&self) -> Option<Vec<String>> {
        Some(self.0.as_ref()?.as_object()?.keys().cloned().collect())
    }
}

/// A value that errors call `name`.
pub fn field(name: &str, json: &Json) -> Field {
    Field::new(name, Box::new(Node(Some(json.clone()))))
}

/// One of our results as JSON.
pub fn to_json(value: Value) -> Json {
    match value {
        Value::Null => Json::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => number.into(),
        Value::Text(text) => text.into(),
        Value::List(items) => items.into_iter().map(to_json).collect(),
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
        Value::Floats(numbers) => numbers.into(),
        Value::Words(numbers) => numbers.into(),
    }
}
