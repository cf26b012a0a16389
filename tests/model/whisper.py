"""Writes Whisper's encoder as ONNX, files of generated speech, and Python's features and states for each."""

import json
import shutil
import subprocess
from pathlib import Path

import librosa
import numpy as np
import soundfile
import torch
from huggingface_hub import hf_hub_download
from transformers import BatchFeature, WhisperForConditionalGeneration, WhisperProcessor, pipeline

NAME = "openai/whisper-tiny"
FOLDER = Path(__file__).parents[2] / "test-output/whisper"
SENTENCE = "The quick brown fox jumps over the lazy dog. "
# The rate, the gain of each channel, and how often the sentence is said. The last is over 30 seconds.
RECORDINGS = [(8000, [1], 1), (22050, [1], 1), (44100, [0.9, 0.4], 2), (48000, [0.3, 1], 12)]

FOLDER.mkdir(parents=True, exist_ok=True)
processor = WhisperProcessor.from_pretrained(NAME)
model = WhisperForConditionalGeneration.from_pretrained(NAME).eval()
parts = {"tokenizer": processor.tokenizer, "feature_extractor": processor.feature_extractor}
transcriber = pipeline("automatic-speech-recognition", model, **parts)
encoder = model.get_encoder()
names = {"input_names": ["input_features"], "output_names": ["last_hidden_state"]}
example = torch.zeros(1, 80, 3000)
torch.onnx.export(encoder, (example,), FOLDER / "encoder.onnx", external_data=False, verbose=False, **names)
shutil.copyfile(hf_hub_download(NAME, "preprocessor_config.json"), FOLDER / "preprocessor_config.json")


def record(path: Path, rate: int, gains: list[float], times: int) -> None:
    subprocess.run(["espeak-ng", "-s", "150", "-w", path, SENTENCE * times], check=True)
    speech, _ = librosa.load(path, sr=rate)
    soundfile.write(path, np.outer(speech, gains), rate, subtype="PCM_16")


@torch.inference_mode()
def listen(path: Path) -> dict[str, str | int]:
    # The pipeline reads the file with FFmpeg. Its first chunk is all of a shorter sound.
    inputs = BatchFeature(next(transcriber.preprocess(str(path), chunk_length_s=30)))
    inputs.input_features.numpy().tofile(path.with_suffix(".features"))
    encoder(inputs.input_features).last_hidden_state.numpy().tofile(path.with_suffix(".states"))
    [text] = processor.batch_decode(model.generate(inputs.input_features, language="en"), skip_special_tokens=True)
    return {"name": path.stem, "validLength": int(inputs.attention_mask.sum()), "text": text}


results = []
for rate, gains, times in RECORDINGS:
    record(FOLDER / f"{rate}.wav", rate, gains, times)
    results.append(listen(FOLDER / f"{rate}.wav"))
(FOLDER / "recordings.json").write_text(json.dumps(results))
