//! Gradients.
//!
//! With `z` the standardised input, `g` the incoming gradient and `k` the weight over the deviation, the bias gets
//! `Σg` and the weight `Σgz`. The input gets `kg` in evaluation, and `k(g - mean(g) - z mean(gz))` in training.

use super::layer::{Layer, Mode};
use crate::buffer::Output;
use crate::error::{Result, fail};
use crate::kernel::linear::{Exceptions, Linear, combine};
use crate::kernel::moments::Measure;
use crate::memory::{Scratch, zeroed};
use crate::scaling::statistics::{Reader, Summarizer, Terms, Workspace};
use crate::tensor::{Dims, TensorRef};

impl Layer {
    /// Writes the gradient of `x` to an output of float32, given the gradient `grad` of what `forward` made of it.
    ///
    /// Returns the gradients of the weight and of the bias.
    pub fn backward(
        &self,
        x: &TensorRef,
        grad: &TensorRef,
        mode: Mode,
        output: &mut dyn Output,
        scratch: &mut Scratch,
    ) -> Result<[Vec<f64>; 2]> {
        let (traversal, training) = (self.traversal(x, mode)?, mode == Mode::Train);
        if grad.dims != x.dims {
            fail!(InvalidArgument, "{} must have dims {}, but has {}", grad.name, Dims(x.dims), Dims(grad.dims));
        }
        x.check_float32_output(output)?;
        let space = &mut Workspace::new(&traversal, scratch)?;
        let (mut xs, mut grads) = (Reader::new(x, None, space), Reader::new(grad, None, space));
        let (mut of_g, mut of_gz) =
            (Summarizer::new(Measure::Moments, space), Summarizer::new(Measure::Moments, space));
        let (mut x_terms, mut g_terms) = (Terms::new(space), Terms::new(space));
        let (x_maps, g_maps): (&mut [Linear], &mut [Linear]) = (space.per_group(), space.per_group());
        let applied = self.applied_channels(mode, &mut xs, space)?;
        let (mut of_weight, mut of_bias) = (zeroed(applied.len())?, zeroed(applied.len())?);

        for block in traversal.blocks() {
            for (map, channel) in x_maps.iter_mut().zip(block.groups.clone()) {
                *map = self.standardize(&applied[channel]);
            }
            x_terms.load(&block, x_maps);
            of_g.start();
            of_gz.start();
            for chunk in traversal.chunks(&block) {
                let (z, g) = (xs.read_f64(chunk), grads.read_f64(chunk));
                x_terms.apply(&mut z[..chunk.len], Exceptions::NONE);
                combine(z, g, |z, g| z * g);
                of_gz.add(z, chunk.len, None);
                of_g.add(g, chunk.len, None);
            }

            let sums = of_g.finish(&block).iter().zip(of_gz.finish(&block));
            for (index, (channel, (g, gz))) in block.groups.clone().zip(sums).enumerate() {
                let (mean_g, mean_gz) = (g.mean_or_min, gz.mean_or_min);
                of_weight[channel] = mean_gz * gz.count;
                of_bias[channel] = mean_g * g.count;
                let gain = self.map(&applied[channel]).gain;
                g_maps[index] = Linear { center: if training { mean_g } else { 0.0 }, gain, offset: 0.0 };
                x_maps[index].gain *= gain * mean_gz;
            }
            x_terms.load(&block, x_maps);
            g_terms.load(&block, g_maps);
            for chunk in traversal.chunks(&block) {
                let g = grads.read_f64(chunk);
                g_terms.apply(&mut g[..chunk.len], Exceptions::NONE);
                if training {
                    let z = xs.read_f64(chunk);
                    x_terms.apply(&mut z[..chunk.len], Exceptions::NONE);
                    combine(g, z, |g, z| g - z);
                }
                grads.write_f64(chunk, output);
            }
        }
        Ok([of_weight, of_bias])
    }
}
