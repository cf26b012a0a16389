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
    ...RATES.map((rate) => [`30 s from ${rate / 1000} to 16 kHz`, { sampleRate: 16_000 }, rate, ['resample', rate]]),
  ];
  for (const [title, spec, rate, call] of workloads) {
    const [prep, sound] = [await AudioPreprocessor.create(spec), voice(rate)];
    rows.push(
      ...(await race(title, { tensorprep: () => prep.run(sound), ...python.contender('torchaudio', ...call) })),
    );
  }
  python.stop();

  const [prep, sound] = [await AudioPreprocessor.create(presets.desed), voice(48_000)];
  const stream = prep.stream(48_000);
  function inBlocks() {
    for (let start = 0; start < sound.data.length; start += 128) stream.push(sound.data.subarray(start, start + 128));
    stream.flush();
  }
  const contenders = { tensorprep: inBlocks, 'tensorprep, whole': () => prep.run(sound) };
  return [...rows, ...(await race("DESED's mels of 30 s at 48 kHz, in blocks of 128", contenders, { rounds: 15 }))];
}
