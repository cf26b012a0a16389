//! The layer's options and state: made, loaded, saved and stepped.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::buffer::zeroed;
use crate::data::{Field, Number, Value};
use crate::error::{Result, fail};
use crate::limits;
use crate::statistics::{Table, VERSION, check_saved, column, read_eps, read_magnitude};

/// PyTorch's names for the fields of a [`Channel`], in order.
const KEYS: [&str; 4] = ["weight", "bias", "running_mean", "running_var"];

/// The state of one channel. It is all finite.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Channel {
    pub weight: f64,
    pub bias: f64,
    /// The running mean and variance.
    pub moments: [f64; 2],
}

/// A layer.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchNorm {
    pub(super) eps: f64,
    pub(super) momentum: f64,
    pub(super) channels: Vec<Channel>,
}

impl BatchNorm {
    /// A layer in PyTorch's initial state.
    #[inline(never)]
    pub fn new(channels: &Field, options: &Field) -> Result<Self> {
        let count = channels.count(1, limits::SCALED_CHANNELS)?;
        options.only("eps momentum")?;
        let share = |momentum: &Field| momentum.number_that("from 0 to 1", |value| (0.0..=1.0).contains(&value));
        let (eps, momentum) = (read_eps(options, 1e-5)?, options.optional("momentum", share)?.unwrap_or(0.1));
        let mut channels = zeroed(count)?;
        channels.fill(Channel { weight: 1.0, bias: 0.0, moments: [0.0, 1.0] });
        Ok(Self { eps, momentum, channels })
    }

    /// Reads what [`Self::to_json`] wrote.
    pub fn from_json(json: &Field) -> Result<Self> {
        check_saved(json, "BatchNorm2d")?;
        let mut layer = Self::new(&json.get("channels"), &json.get("options"))?;
        layer.load_state_dict(&json.get("state"), "")?;
        Ok(layer)
    }

    /// The options and the whole state, which is a state dict.
    #[inline(never)]
    pub fn to_json(&self) -> Result<Value> {
        let list = |index: usize| Ok((KEYS[index], column(cast_slice(&self.channels), index, KEYS.len())?));
        Ok(Value::object([
            ("version", VERSION.into()),
            ("class", "BatchNorm2d".into()),
            ("channels", self.channels.len().into()),
            ("options", Value::object([("eps", self.eps.into()), ("momentum", self.momentum.into())])),
            ("state", Value::object([list(0)?, list(1)?, list(2)?, list(3)?])),
        ]))
    }

    /// Takes the entries of a state dict whose keys start with `prefix`.
    #[inline(never)]
    pub fn load_state_dict(&mut self, dict: &Field, prefix: &str) -> Result<()> {
        for (index, key) in KEYS.iter().enumerate() {
            let (entry, scale) = (Table::entry(dict, prefix, key), Table::entry(dict, prefix, "scale"));
            // dfdx calls the weight `scale`.
            let entry = if index == 0 && !entry.is_given() && scale.is_given() { &scale } else { &entry };
            let values = Table::read_shaped(entry, &[self.channels.len()], *key != "running_var")?;
            self.column_mut(index).zip(&values).for_each(|(slot, value)| *slot = *value);
        }
        Ok(())
    }

    /// Takes one step of SGD against the `weight` and `bias` of `grads`.
    pub fn step(&mut self, grads: &Field, learning_rate: &Field) -> Result<()> {
        let rate = read_magnitude(learning_rate)?;
        for (index, key) in KEYS[..2].iter().enumerate() {
            let slopes = Table::read_shaped(&grads.get(key), &[self.channels.len()], true)?;
            for (value, slope) in self.column_mut(index).zip(&slopes) {
                *value -= rate * slope;
                if !value.is_finite() {
                    fail!(InvalidArgument, "{key} must stay finite, but this step makes it {}", Number(*value));
                }
            }
        }
        Ok(())
    }

    fn column_mut(&mut self, index: usize) -> impl Iterator<Item = &mut f64> {
        cast_slice_mut::<_, [f64; 4]>(&mut self.channels).iter_mut().map(move |fields| &mut fields[index])
    }
}
