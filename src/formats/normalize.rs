//! Constants for each channel.

use super::field::Field;
use super::json::{Json, ToJson};
use super::keys::{Direction, Keys};
use super::value::Kind;
use crate::base::error::Result;
use crate::base::memory::zeroed;
use crate::base::normalize::{Normalize, PerChannel};

impl Field<'_> {
    /// One number for all `channels`, or a list with one for each.
    pub(super) fn per_channel(&self, channels: usize) -> Result<PerChannel> {
        match self.kind() {
            Kind::List(len) if len == channels || len == 1 => {
                let mut values = zeroed(len)?;
                self.numbers(&mut values).map(|()| PerChannel(values))
            }
            Kind::List(_) => {
                Err(self.must_be(&format_args!("a number or an array of {channels}, one for each channel")))
            }
            _ => self.number().map(PerChannel::from),
        }
    }

    /// The same, with a default.
    pub fn per_channel_or(&self, default: f64, channels: usize) -> Result<PerChannel> {
        if self.is_given() { self.per_channel(channels) } else { Ok(default.into()) }
    }
}

impl ToJson for PerChannel {
    fn to_json(&self) -> Json {
        match self.0[..] {
            [value] => Json::Number(value),
            _ => self.0.to_json(),
        }
    }
}

pub fn normalize_keys(normalize: &mut Normalize, keys: &mut Keys<impl Direction>, channels: usize) {
    keys.key("scale", &mut normalize.scale, Field::number);
    keys.key("mean", &mut normalize.mean, |mean| mean.per_channel(channels));
    keys.key("std", &mut normalize.std, |std| std.per_channel(channels));
}
