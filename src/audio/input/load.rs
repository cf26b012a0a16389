//! The ways in which Python loads a sound.

use crate::base::names::named_enum;

named_enum! {
    /// How Python resampled a sound and mixed it down.
    ///
    /// ```
    /// use tensorprep::{AudioPreprocessor, AudioSpec, Load, ndarray::array};
    ///
    /// let mut prep = AudioPreprocessor::new(AudioSpec { load: Some(Load::Ffmpeg), ..AudioSpec::at(8000) })?;
    /// let mix = prep.run(&array![[0.5_f32], [0.5]], 8000)?.tensor;
    /// assert_eq!(mix[[0, 0]], std::f32::consts::FRAC_1_SQRT_2);
    /// # Ok::<(), tensorprep::Error>(())
    /// ```
    pub enum Load {
        /// `torchaudio.functional.resample`, and the mean of the channels.
        Torchaudio = "torchaudio",
        /// `librosa.load`: soxr at `'HQ'`, and the mean.
        Librosa = "librosa",
        /// `ffmpeg -ac 1 -ar RATE -f f32le`, as transformers' pipelines read a file. Stereo becomes `(L + R) / √2`.
        Ffmpeg = "ffmpeg",
        /// The same with `-f s16le`, as `whisper.load_audio`. The mix's weights sum to 1, and samples have 16 bits.
        FfmpegS16 = "ffmpeg-s16",
    }
}

impl Load {
    pub(crate) fn is_ffmpeg(self) -> bool {
        matches!(self, Self::Ffmpeg | Self::FfmpegS16)
    }
}

named_enum! {
    /// What becomes of a sound's channels.
    pub enum Channels {
        /// They are mixed down, and the result's first axis has a length of 1.
        Mono = "mono",
        /// Each is processed, and they are the result's first axis.
        Keep = "keep",
    }
}
