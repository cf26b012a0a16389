//! The file that Python's `tensorprep.export` writes of a pipeline. `docs/export.md` has the format.

use base64ct::{Base64Unpadded, Encoding};

use super::field::{Field, FromJson};
#[cfg(feature = "frames")]
use super::neighbors;
use super::probe::{Probe, Tolerance};
use super::trial::Trial;
use super::value::Kind;
use super::version::check_version;
#[cfg(feature = "audio")]
use crate::audio::AudioSpec;
use crate::base::error::{Error, Result, fail};
use crate::base::limits;
use crate::base::memory::Scratch;
#[cfg(feature = "frames")]
use crate::frames::Spec;

/// The latest version of the file.
const VERSION: usize = 1;
const MAX_PROBES: usize = 64;
/// The most bytes in a probe's input.
const MAX_NOISE: u64 = 1 << 28;
/// The most characters of base64 in one of a probe's lists.
const MAX_BASE64: usize = 1 << 16;

/// A pipeline that the Python package `tensorprep` exported: its spec, and probes of Python's results.
///
/// Open it with serde. An exported scaler or batch norm is saved state, and opens as that type.
///
/// ```
/// # #[cfg(all(feature = "serde", feature = "frames"))] {
/// use tensorprep::{Export, Preprocessor};
///
/// // What `export(Compose([Resize((1, 1)), Grayscale()]))` gives, cut down to one probe.
/// let text = r#"{
///     "version": 1, "class": "Preprocessor", "tolerance": { "largest": 0, "mean": 0 },
///     "spec": { "color": "gray", "resize": { "width": 1, "height": 1 }, "gray": { "afterResize": true } },
///     "probes": [{ "seed": 1, "width": 640, "height": 480, "dims": [1, 1, 1, 1], "values": "AAD+Qg==", "means": "AAD+Qg==" }]
/// }"#;
/// let file: Export = serde_json::from_str(text)?;
/// assert_eq!(file.verify()?, 0.0);
/// let prep = Preprocessor::new(file.spec()?)?;
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    pipeline: Pipeline,
    /// Only `verify` needs them, so an error in reading them is deferred to it.
    trials: Result<Vec<Trial>>,
}

#[derive(Clone, Debug, PartialEq)]
enum Pipeline {
    #[cfg(feature = "frames")]
    Pictures(Box<Spec>),
    #[cfg(feature = "audio")]
    Sound(Box<AudioSpec>),
}

impl Export {
    /// The spec of a pipeline of pictures.
    #[cfg(feature = "frames")]
    pub fn spec(&self) -> Result<Spec> {
        match &self.pipeline {
            Pipeline::Pictures(spec) => Ok(Spec::clone(spec)),
            #[cfg(feature = "audio")]
            Pipeline::Sound(_) => fail!(InvalidArgument, "the file is a pipeline of sound, so call `audio_spec`"),
        }
    }

    /// The spec of a pipeline of sound.
    #[cfg(feature = "audio")]
    pub fn audio_spec(&self) -> Result<AudioSpec> {
        match &self.pipeline {
            Pipeline::Sound(spec) => Ok(AudioSpec::clone(spec)),
            #[cfg(feature = "frames")]
            Pipeline::Pictures(_) => fail!(InvalidArgument, "the file is a pipeline of pictures, so call `spec`"),
        }
    }

    /// Runs the spec on every probe, and gives the largest difference from Python's values, in the tensor's units.
    ///
    /// Past the file's tolerance it is [unsupported](crate::ErrorKind::Unsupported), and says where and by how much.
    /// If a spec for pictures would pass with another `like`, `filter` or such, the message names that too.
    pub fn verify(&self) -> Result<f64> {
        let trials = self.trials.as_ref().map_err(Error::clone)?;
        let (mut largest, scratch) = (0.0_f64, &mut Scratch::default());
        for (index, trial) in trials.iter().enumerate() {
            largest = largest.max(self.pipeline.run(trial, scratch).map_err(|error| {
                let ([first, second], why) = (self.pipeline.shape_keys(), error.message());
                let input = format!("{first} {}, {second} {}", trial.shape[0], trial.shape[1]);
                let advice = self.pipeline.advice(trials, index, scratch);
                Error::new(error.kind(), format_args!("file.probes[{index}] ({input}) failed: {why}{advice}"))
            })?);
        }
        Ok(largest)
    }
}

impl FromJson for Export {
    fn from_json(file: &Field) -> Result<Self> {
        check_version(file, VERSION)?;
        let [class, spec] = &*file.members(&["class", "spec"])?;
        let pipeline = match class.text().as_deref() {
            #[cfg(feature = "frames")]
            Some("Preprocessor") => Pipeline::Pictures(Box::new(spec.read()?)),
            #[cfg(feature = "audio")]
            Some("AudioPreprocessor") => Pipeline::Sound(Box::new(spec.read()?)),
            Some(name @ ("Scaler" | "BatchNorm2d")) => {
                fail!(InvalidArgument, "{class} is '{name}', so open it as a {name}")
            }
            _ => {
                let rule =
                    "'Preprocessor', with the feature 'frames', or 'AudioPreprocessor', with the feature 'audio'";
                return Err(class.must_be(&rule));
            }
        };
        Ok(Self { trials: read_trials(file, &pipeline), pipeline })
    }
}

impl Pipeline {
    /// The keys of a probe that give the shape of its input.
    fn shape_keys(&self) -> [&'static str; 2] {
        match self {
            #[cfg(feature = "frames")]
            Self::Pictures(_) => ["width", "height"],
            #[cfg(feature = "audio")]
            Self::Sound(_) => ["samples", "sampleRate"],
        }
    }

    /// The input is RGB bytes, or 16-bit samples.
    fn noise_bytes(&self, shape: [usize; 2]) -> u64 {
        match self {
            #[cfg(feature = "frames")]
            Self::Pictures(_) => 3 * shape[0] as u64 * shape[1] as u64,
            #[cfg(feature = "audio")]
            Self::Sound(_) => 2 * shape[0] as u64,
        }
    }

    /// Runs the spec on a probe's input, and compares the result.
    fn run(&self, trial: &Trial, scratch: &mut Scratch) -> Result<f64> {
        match self {
            #[cfg(feature = "frames")]
            Self::Pictures(spec) => trial.picture(spec, scratch),
            #[cfg(feature = "audio")]
            Self::Sound(spec) => trial.sound(spec, scratch),
        }
    }

    /// Which neighbours of the spec pass all `trials`, of which it has itself failed the one at `failed`.
    #[cfg_attr(not(feature = "frames"), expect(unused_variables))]
    fn advice(&self, trials: &[Trial], failed: usize, scratch: &mut Scratch) -> String {
        match self {
            #[cfg(feature = "frames")]
            Self::Pictures(spec) => neighbors::advice(spec, &mut |neighbor| {
                // Most neighbours fail the same probe, so that comes first.
                let mut passes = |trial: &Trial| trial.picture(neighbor, scratch).is_ok();
                passes(&trials[failed]) && trials.iter().all(passes)
            }),
            #[cfg(feature = "audio")]
            Self::Sound(_) => String::new(),
        }
    }
}

fn read_trials(file: &Field, pipeline: &Pipeline) -> Result<Vec<Trial>> {
    let [probes, tolerance, tie_tolerance] = &*file.members(&["probes", "tolerance", "tieTolerance"])?;
    if !matches!(probes.kind(), Kind::List(1..=MAX_PROBES)) {
        return Err(probes.must_be(&format_args!("an array of 1 to {MAX_PROBES}")));
    }
    let tolerance = read_tolerance(tolerance)?;
    let tie_tolerance = tie_tolerance.optional(read_tolerance)?.unwrap_or(tolerance);
    probes.items(MAX_PROBES, |probe| {
        let [first, second] = &*probe.members(&pipeline.shape_keys())?;
        let shape = [first.count(1, limits::BYTES)?, second.count(1, limits::BYTES)?];
        let bytes = pipeline.noise_bytes(shape);
        if bytes > MAX_NOISE {
            fail!(TooLarge, "{probe} has {bytes} bytes of noise, past the limit of {MAX_NOISE}");
        }
        let [seed, values, means, dims] = &*probe.members(&["seed", "values", "means", "dims"])?;
        let (seed, values, means, dims) = (seed.seed()?, read_floats(values)?, read_floats(means)?, dims.dims()?);
        Ok(Trial { shape, bytes: bytes as usize, probe: Probe { seed, dims, values, means, tolerance }, tie_tolerance })
    })
}

fn read_tolerance(tolerance: &Field) -> Result<Tolerance> {
    let [largest, mean] = &*tolerance.members(&["largest", "mean"])?;
    Ok(Tolerance { largest: read_bound(largest)?, mean: read_bound(mean)? })
}

fn read_bound(bound: &Field) -> Result<f64> {
    match bound.kind() {
        Kind::Number(value @ 0.0..f64::INFINITY) => Ok(value),
        _ => Err(bound.must_be(&"a finite number of at least 0")),
    }
}

/// Reads the base64 of little-endian float32. As in `atob`, white space is ignored and padding is optional.
fn read_floats(field: &Field) -> Result<Vec<f64>> {
    let text = field.text_up_to(MAX_BASE64 + 1).filter(|text| text.len() <= MAX_BASE64);
    let bytes = text.and_then(|mut text| {
        text.retain(|character| !character.is_ascii_whitespace());
        Base64Unpadded::decode_vec(text.trim_end_matches('=')).ok()
    });
    match bytes.unwrap_or_default().as_chunks() {
        (floats @ [_, ..], []) => Ok(floats.iter().map(|&bytes| f32::from_le_bytes(bytes).into()).collect()),
        _ => Err(field.must_be(&format_args!("the base64 of float32 numbers, in at most {MAX_BASE64} characters"))),
    }
}
