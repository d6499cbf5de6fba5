"""Says a sentence into a WAV file, with a voice of Piper (huggingface.co/rhasspy/piper-voices).

    python speak.py en_US-ljspeech-medium.onnx "Layout costs nothing." speech.wav

The voice's .onnx.json file must lie beside it, and espeak-ng must be installed. How long each sound
lasts is computed by the model, so the length of its output depends on the data.
"""

import argparse
import json
import subprocess
import wave
from pathlib import Path

import numpy as np
import weft
from numpy.typing import NDArray


def phonemes_of(text: str, language: str) -> str:
    """espeak-ng drops the punctuation, and prints each clause on a line."""
    command = ["espeak-ng", "-q", "--ipa", "-v", language, "--stdin"]
    clauses = subprocess.check_output(command, input=text, encoding="utf-8").strip().splitlines()
    return ", ".join(clause.strip() for clause in clauses) + "."


def ids_of(phonemes: str, table: dict[str, list[int]]) -> NDArray[np.int64]:
    """The voices were trained with ^ and $ around a sentence, and _ after each other symbol."""
    symbols = ["^", *(symbol for symbol in phonemes if symbol in table)]
    ids = [number for symbol in symbols for number in table[symbol] + table["_"]]
    return np.array([ids + table["$"]], np.int64)


def speak(voice: Path, phonemes: str, output: Path, noise: float) -> None:
    settings = json.loads(Path(f"{voice}.json").read_bytes())
    usual = settings["inference"]
    scales = [noise * usual["noise_scale"], usual["length_scale"], noise * usual["noise_w"]]
    ids = ids_of(phonemes, settings["phoneme_id_map"])
    (samples,) = weft.Model(voice)(ids, np.array([ids.size], np.int64), np.array(scales, "f4"))
    with wave.open(str(output), "wb") as file:
        file.setparams((1, 2, settings["audio"]["sample_rate"], 0, "NONE", ""))
        file.writeframes(np.rint(samples.numpy().clip(-1, 1) * 32767).astype(np.int16).tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description="Says a sentence with a voice of Piper.")
    parser.add_argument("voice", type=Path)
    parser.add_argument("text")
    parser.add_argument("output", type=Path)
    parser.add_argument("--noise", type=float, default=1, help="0 makes every run sound the same")
    given = parser.parse_args()
    language = json.loads(Path(f"{given.voice}.json").read_bytes())["espeak"]["voice"]
    speak(given.voice, phonemes_of(given.text, language), given.output, given.noise)


if __name__ == "__main__":
    main()
