//! Gradients.
//!
//! With `z` the standardised input, `g` the incoming gradient and `k` the weight over the deviation, the bias gets
//! `Σg` and the weight `Σgz`. The input gets `kg` in evaluation, and `k(g - mean(g) - z mean(gz))` in training.

use super::BatchNorm;
use crate::buffer::{Output, Scratch, zeroed};
use crate::data::Value;
use crate::error::{Result, fail};
use crate::kernel::linear::{Linear, combine};
use crate::kernel::moments::Measure;
use crate::statistics::{Gatherer, Reader, Terms, Workspace, column};
use crate::tensor::{Dims, Tensor};

impl BatchNorm {
    /// Writes the gradient of `x` to `output` as float32, given the gradient `grad` of what `forward` made of it.
    ///
    /// Gives those of the `weight` and the `bias`.
    pub fn backward(
        &self,
        x: &Tensor,
        grad: &Tensor,
        training: bool,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<Value> {
        let tiling = self.tiling(x, training)?;
        if grad.dims != x.dims {
            fail!(InvalidArgument, "gradOutput must have dims {}, but has {}", Dims(&x.dims), Dims(&grad.dims));
        }
        let space = &mut Workspace::new(&tiling, scratch)?;
        let (mut xs, mut grads) = (Reader::new(x, None, space), Reader::new(grad, None, space));
        let (mut of_g, mut of_gz) = (Gatherer::new(Measure::Moments, space), Gatherer::new(Measure::Moments, space));
        let (mut x_terms, mut g_terms) = (Terms::new(space), Terms::new(space));
        let (x_maps, g_maps): (&mut [Linear], &mut [Linear]) = (space.per_group(), space.per_group());
        let applied = self.as_applied(training, &mut xs, space)?;
        let mut gradients: Vec<f64> = zeroed(2 * self.channels.len())?;

        for block in tiling.blocks() {
            for (map, channel) in x_maps.iter_mut().zip(block.groups.clone()) {
                *map = applied.standardise(channel);
            }
            x_terms.load(x_maps);
            of_g.start();
            of_gz.start();
            for tile in tiling.tiles(&block) {
                let (z, g) = (xs.doubles(tile), grads.doubles(tile));
                x_terms.apply(z, None);
                combine(z, g, |z, g| z * g);
                of_gz.add(z, tile.len, None);
                of_g.add(g, tile.len, None);
            }

            let sums = of_g.finish(&block).iter().zip(of_gz.finish(&block));
            for (index, (channel, (g, gz))) in block.groups.clone().zip(sums).enumerate() {
                let (mean_g, mean_gz) = (g.figures[0], gz.figures[0]);
                gradients[2 * channel] = mean_gz * gz.count;
                gradients[2 * channel + 1] = mean_g * g.count;
                let gain = applied.map(channel).gain;
                g_maps[index] = Linear { center: if training { mean_g } else { 0.0 }, gain, offset: 0.0 };
                x_maps[index].gain *= gain * mean_gz;
            }
            x_terms.load(x_maps);
            g_terms.load(g_maps);
            for tile in tiling.tiles(&block) {
                let g = grads.doubles(tile);
                g_terms.apply(g, None);
                if training {
                    let z = xs.doubles(tile);
                    x_terms.apply(z, None);
                    combine(g, z, |g, z| g - z);
                }
                grads.write_doubles(tile, output);
            }
        }
        Ok(Value::object([("weight", column(&gradients, 0, 2)?), ("bias", column(&gradients, 1, 2)?)]))
    }
}
