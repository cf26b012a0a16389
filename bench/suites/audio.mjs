// 30 s of sound: in the browser beside transformers.js, and in Node beside single-threaded torchaudio.
import { soundOf } from '../../tests/support/sounds.mjs';
import { startPython } from '../python.mjs';
import { race } from '../race.mjs';

const RATES = [48_000, 44_100, 8000];

const SOURCE = `
import ctypes, platform, sounds, torch, torchaudio
from torchaudio import transforms

# Has glibc keep what is freed. Otherwise torch spends much of its time faulting in fresh pages.
if platform.libc_ver()[0] == "glibc":
    M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
    ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 2**30), ctypes.CDLL(None).mallopt(M_MMAP_MAX, 0)

signals = {rate: torch.from_numpy(sounds.samples({"kind": "voice", "rate": rate, "length": 30 * rate})) for rate in [16000, ${RATES}]}
# These keep their tables from call to call, as we do.
resamplers = {rate: transforms.Resample(rate, 16000) for rate in signals}
mels = transforms.MelSpectrogram(16000, 2048, hop_length=256, f_max=8000, window_fn=torch.hamming_window, wkwargs={"periodic": False}, power=1)

def desed():
    torchaudio.functional.amplitude_to_DB(mels(signals[16000]), 20, 1e-5, 0).clamp(-50, 80)

def fbank():
    torchaudio.compliance.kaldi.fbank(signals[16000], num_mel_bins=80)

mfccs = transforms.MFCC(16000)
spectrogram, inverse = transforms.Spectrogram(512, hop_length=128, power=None), transforms.InverseSpectrogram(512, hop_length=128)

def mfcc():
    mfccs(signals[16000])

def round_trip():
    inverse(spectrogram(signals[16000]), 480_000)

def resample(rate):
    resamplers[rate](signals[rate])
`;

const voice = (rate) => soundOf({ kind: 'voice', rate, length: 30 * rate });

export const racesInNode = true;

export async function run({ inBrowser, entry, withoutPeers }) {
  // Two builds are compared in Node or in a browser, not in both.
  const rows = withoutPeers ? [] : await inBrowser('audio.mjs');
  const { AudioPreprocessor, presets } = await import(new URL('audio/index.js', entry));
  const python = startPython(SOURCE);
  const workloads = [
    ["DESED's mels of 30 s", presets.desed, 16_000, ['desed']],
    ['80 filter banks of 30 s', { sampleRate: 16_000, fbank: { nMels: 80 } }, 16_000, ['fbank']],
    ['40 MFCCs of 30 s', { sampleRate: 16_000, mel: {}, decibels: { topDb: 80 }, mfcc: {} }, 16_000, ['mfcc']],
    ...RATES.map((rate) => [`30 s from ${rate / 1000} to 16 kHz`, { sampleRate: 16_000 }, rate, ['resample', rate]]),
  ];
  for (const [title, spec, rate, call] of workloads) {
    const [prep, sound] = [await AudioPreprocessor.create(spec), voice(rate)];
    rows.push(
      ...(await race(title, { tensorprep: () => prep.run(sound), ...python.contender('torchaudio', ...call) })),
    );
  }
  rows.push(...(await raceRoundTrip(AudioPreprocessor, python)));
  python.stop();
  rows.push(...(await raceLoads(AudioPreprocessor)), ...(await raceLongSound(AudioPreprocessor, presets)));

  const [prep, sound] = [await AudioPreprocessor.create(presets.desed), voice(48_000)];
  const stream = prep.stream(48_000);
  function inBlocks() {
    for (let start = 0; start < sound.data.length; start += 128) stream.push(sound.data.subarray(start, start + 128));
    stream.flush();
  }
  const contenders = { tensorprep: inBlocks, 'tensorprep, whole': () => prep.run(sound) };
  return [...rows, ...(await race("DESED's mels of 30 s at 48 kHz, in blocks of 128", contenders, { rounds: 15 }))];
}

async function raceRoundTrip(AudioPreprocessor, python) {
  const prep = await AudioPreprocessor.create({ sampleRate: 16_000, stft: { nFft: 512, hopLength: 128, power: null } });
  const sound = voice(16_000);
  const tensorprep = async () => prep.inverse(await prep.run(sound), { length: 480_000 });
  return race('An STFT of 30 s, and its inverse', { tensorprep, ...python.contender('torchaudio', 'round_trip') });
}

/** Each other way to load sound, beside our resampling as torchaudio does it. */
async function raceLoads(AudioPreprocessor) {
  const rows = [];
  for (const rate of [48_000, 44_100]) {
    const sound = voice(rate);
    const loader = async (load) => {
      const prep = await AudioPreprocessor.create({ sampleRate: 16_000, load });
      return () => prep.run(sound);
    };
    for (const load of ['ffmpeg', 'librosa']) {
      const contenders = { tensorprep: await loader(load), "load: 'torchaudio'": await loader('torchaudio') };
      rows.push(...(await race(`30 s from ${rate / 1000} to 16 kHz, by load: '${load}'`, contenders)));
    }
  }
  return rows;
}

/** Chunks and a window, beside `run` on the same 30 seconds. */
async function raceLongSound(AudioPreprocessor, presets) {
  const [prep, sound] = [await AudioPreprocessor.create(presets.whisper), voice(48_000)];
  const [recent, run] = [prep.window(48_000, 30), () => prep.run(sound)];
  recent.push(sound);
  const chunk = async () => {
    for await (const features of prep.runChunks(sound)) return features;
  };
  return [
    ...(await race("A chunk of Whisper's features, from 48 kHz", { tensorprep: chunk, run })),
    ...(await race("A window of Whisper's features, from 48 kHz", { tensorprep: () => recent.latest(), run })),
  ];
}
