//! Gradients.
//!
//! With `z` the standardised input, `g` the upstream gradient and `k = weight / std`, the gradient of the bias is `Σg`
//! and that of the weight `Σgz`. That of the input is `kg` in evaluation, and `k(g - mean(g) - z mean(gz))` in
//! training.

use super::layer::{Layer, Mode};
use crate::base::buffer::Output;
use crate::base::error::{Result, fail};
use crate::base::memory::{Scratch, zeroed};
use crate::base::tensor::{Dims, TensorRef};
use crate::kernel::affine::{Affine, SpecialValues, combine};
use crate::kernel::moments::SummaryKind;
use crate::scaling::statistics::{Coefficients, Reader, Summarizer, Workspace};

impl Layer {
    /// Writes the gradient of `x` to an output of float32, given the gradient `grad` of the output of `forward`.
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
        let (mut g_moments, mut gz_moments) =
            (Summarizer::new(SummaryKind::Moments, space), Summarizer::new(SummaryKind::Moments, space));
        let (mut x_coefficients, mut g_coefficients) = (Coefficients::new(space), Coefficients::new(space));
        let (x_affines, g_affines): (&mut [Affine], &mut [Affine]) = (space.per_group(), space.per_group());
        let effective = self.effective_channels(mode, &mut xs, space)?;
        let (mut weight_grad, mut bias_grad) = (zeroed(effective.len())?, zeroed(effective.len())?);

        for block in traversal.blocks() {
            for (affine, channel) in x_affines.iter_mut().zip(block.groups.clone()) {
                *affine = self.standardize(&effective[channel]);
            }
            x_coefficients.load(&block, x_affines);
            g_moments.start();
            gz_moments.start();
            for chunk in traversal.chunks(&block) {
                let (z, g) = (xs.read_f64(chunk), grads.read_f64(chunk));
                x_coefficients.apply(&mut z[..chunk.len], SpecialValues::NONE);
                combine(z, g, |z, g| z * g);
                gz_moments.add(z, chunk.len, None);
                g_moments.add(g, chunk.len, None);
            }

            let sums = g_moments.finish(&block).iter().zip(gz_moments.finish(&block));
            for (index, (channel, (g, gz))) in block.groups.clone().zip(sums).enumerate() {
                let (mean_g, mean_gz) = (g.stats[0], gz.stats[0]);
                weight_grad[channel] = mean_gz * gz.count;
                bias_grad[channel] = mean_g * g.count;
                let gain = self.affine(&effective[channel]).gain;
                g_affines[index] = Affine { center: if training { mean_g } else { 0.0 }, gain, offset: 0.0 };
                x_affines[index].gain *= gain * mean_gz;
            }
            x_coefficients.load(&block, x_affines);
            g_coefficients.load(&block, g_affines);
            for chunk in traversal.chunks(&block) {
                let g = grads.read_f64(chunk);
                g_coefficients.apply(&mut g[..chunk.len], SpecialValues::NONE);
                if training {
                    let z = xs.read_f64(chunk);
                    x_coefficients.apply(&mut z[..chunk.len], SpecialValues::NONE);
                    combine(g, z, |g, z| g - z);
                }
                grads.write_f64(chunk, output);
            }
        }
        Ok([weight_grad, bias_grad])
    }
}
