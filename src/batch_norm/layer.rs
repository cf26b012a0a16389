//! The layer's options and state: made, loaded, saved and stepped.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::buffer::zeroed;
use crate::data::{Field, Kind, Number, Value};
use crate::error::{Result, fail};
use crate::limits;
use crate::statistics::{Table, check_saved, column, read_eps, read_magnitude};

/// PyTorch's names for the fields of a [`Channel`], in order.
const KEYS: [&str; 4] = ["weight", "bias", "running_mean", "running_var"];
/// PyTorch's name for the count of [`Momentum::Cumulative`].
const BATCHES_KEY: &str = "num_batches_tracked";

/// The latest version of the JSON, which added a `momentum` of null. Other layers are still written as version 1, so
/// that earlier releases can open them. Every later release must read both.
const VERSION: usize = 2;

/// How training moves the running statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Momentum {
    /// Each batch takes this share.
    Fixed(f64),
    /// They are the plain average over all batches, as with PyTorch's `momentum=None`. There have been this many.
    Cumulative(f64),
}

impl Momentum {
    fn read(field: &Field) -> Result<Self> {
        match field.kind() {
            Kind::Absent => Ok(Self::Fixed(0.1)),
            Kind::Null => Ok(Self::Cumulative(0.0)),
            _ => field.number_that("from 0 to 1, or null", |value| (0.0..=1.0).contains(&value)).map(Self::Fixed),
        }
    }

    /// Counts one more batch, and gives its share.
    pub fn next_share(&mut self) -> f64 {
        match self {
            Self::Fixed(share) => *share,
            Self::Cumulative(batches) => {
                *batches += 1.0;
                1.0 / *batches
            }
        }
    }
}

/// The state of one channel. It is all finite.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Channel {
    pub weight: f64,
    pub bias: f64,
    /// The running mean and variance.
    pub moments: [f64; 2],
}

impl Channel {
    const INITIAL: Self = Self { weight: 1.0, bias: 0.0, moments: [0.0, 1.0] };
}

/// A layer.
#[derive(Clone, Debug, PartialEq)]
pub struct BatchNorm {
    pub(super) eps: f64,
    pub(super) momentum: Momentum,
    pub(super) channels: Vec<Channel>,
}

impl BatchNorm {
    /// A layer in PyTorch's initial state.
    #[inline(never)]
    pub fn new(channels: &Field, options: &Field) -> Result<Self> {
        let count = channels.count(1, limits::SCALED_CHANNELS)?;
        options.only("eps momentum")?;
        let (eps, momentum) = (read_eps(options, 1e-5)?, Momentum::read(&options.get("momentum"))?);
        let mut channels = zeroed(count)?;
        channels.fill(Channel::INITIAL);
        Ok(Self { eps, momentum, channels })
    }

    /// Reads what [`Self::to_json`] wrote.
    pub fn from_json(json: &Field) -> Result<Self> {
        check_saved(json, "BatchNorm2d", VERSION)?;
        let mut layer = Self::new(&json.get("channels"), &json.get("options"))?;
        layer.load(&json.get("state"), "", true)?;
        Ok(layer)
    }

    /// The options and the whole state, which is a state dict.
    #[inline(never)]
    pub fn to_json(&self) -> Result<Value> {
        let list = |index: usize| Ok((KEYS[index], column(cast_slice(&self.channels), index, KEYS.len())?));
        let mut state = vec![list(0)?, list(1)?, list(2)?, list(3)?];
        let (version, momentum) = match self.momentum {
            Momentum::Fixed(share) => (1, share.into()),
            Momentum::Cumulative(batches) => {
                state.push((BATCHES_KEY, batches.into()));
                (VERSION, Value::Null)
            }
        };
        Ok(Value::object([
            ("version", version.into()),
            ("class", "BatchNorm2d".into()),
            ("channels", self.channels.len().into()),
            ("options", Value::object([("eps", self.eps.into()), ("momentum", momentum)])),
            ("state", Value::Object(state)),
        ]))
    }

    /// Takes the entries of a state dict whose keys start with `prefix`.
    pub fn load_state_dict(&mut self, dict: &Field, prefix: &str) -> Result<()> {
        // A layer with `affine=False` saves no weight and no bias. One that has them under names that we do not read
        // must not be taken for such a layer.
        let is_given = |key| Table::entry(dict, prefix, key).is_given();
        self.load(dict, prefix, "weight bias scale gamma beta".split(' ').any(is_given))
    }

    #[inline(never)]
    fn load(&mut self, dict: &Field, prefix: &str, affine: bool) -> Result<()> {
        if !affine {
            self.channels.fill(Channel::INITIAL);
        }
        for (index, key) in KEYS.iter().enumerate().skip(if affine { 0 } else { 2 }) {
            let (entry, scale) = (Table::entry(dict, prefix, key), Table::entry(dict, prefix, "scale"));
            // dfdx calls the weight `scale`.
            let entry = if index == 0 && !entry.is_given() && scale.is_given() { &scale } else { &entry };
            let values = Table::read_shaped(entry, &[self.channels.len()], *key != "running_var")?;
            self.column_mut(index).zip(&values).for_each(|(slot, value)| *slot = *value);
        }
        let entry = Table::entry(dict, prefix, BATCHES_KEY);
        if let Momentum::Cumulative(batches) = &mut self.momentum
            && entry.is_given()
        {
            // A tensor of no axes, or what its `tolist()` gives.
            let count = if *entry.kind() == Kind::Object { entry.get("data").at(0) } else { entry };
            *batches = count.integer(0, 1 << 53)? as f64;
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
