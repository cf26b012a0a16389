//! A batch norm's options and state.

use super::entry::{Getter, write_column};
use super::header::{check_header, with_header};
use crate::base::error::Result;
use crate::base::limits;
use crate::formats::field::{Field, FromJson};
use crate::formats::json::{Json, ToJson};
use crate::formats::keys::{Direction, Keys, read_object, write_object};
use crate::scaling::{BatchNormOptions, Channel, Layer};

const CLASS: &str = "BatchNorm2d";

/// PyTorch's names for the lists of a layer's state.
const LISTS: [(&str, Getter<Channel>); 4] = [
    ("weight", |channel| channel.weight),
    ("bias", |channel| channel.bias),
    ("running_mean", |channel| channel.running_mean),
    ("running_var", |channel| channel.running_var),
];
/// Its name for the count of batches, which only a layer without a momentum needs.
const BATCH_COUNT: &str = "num_batches_tracked";

impl FromJson for BatchNormOptions {
    fn from_json(field: &Field) -> Result<Self> {
        read_object(field, Self::default(), option_keys)
    }
}

fn option_keys(options: &mut BatchNormOptions, keys: &mut Keys<impl Direction>) {
    keys.key("eps", &mut options.eps, Field::number);
    keys.nullable("momentum", &mut options.momentum, Field::number);
}

/// Reads what [`write_batch_norm`] wrote.
pub fn read_batch_norm(json: &Field) -> Result<Layer> {
    check_header(json, CLASS)?;
    let channels = json.member("channels")?.count(1, limits::SCALED_CHANNELS)?;
    let mut layer = Layer::new(channels, json.member("options")?.read()?).map_err(|error| json.prefix_path(error))?;
    let state = json.member("state")?;
    let [weight, bias, mean, variance] = LISTS.map(|(key, _)| state.member(key)?.read());
    let (affine, running) = ([weight?, bias?], [mean?, variance?]);
    let batches = match layer.options().momentum {
        Some(_) => None,
        None => state.member(BATCH_COUNT)?.optional(read_batch_count)?,
    };
    layer.load_state_dict(Some(&affine), &running, batches.unwrap_or(0))?;
    Ok(layer)
}

/// Reads `num_batches_tracked`.
pub fn read_batch_count(count: &Field) -> Result<u64> {
    Ok(count.integer(0, 1 << 53)? as u64)
}

/// A layer's options, and its state dict as `state`.
pub fn write_batch_norm(layer: &Layer) -> Result<Json> {
    let mut state = Vec::new();
    for (key, field) in LISTS {
        state.push((key, write_column(layer.channels(), field)?));
    }
    if layer.options().momentum.is_none() {
        state.push((BATCH_COUNT, layer.num_batches_tracked().to_json()));
    }
    let (channels, options) = (layer.channels().len().to_json(), write_object(&layer.options(), option_keys));
    Ok(with_header(CLASS, vec![("channels", channels), ("options", options), ("state", Json::Object(state))]))
}
