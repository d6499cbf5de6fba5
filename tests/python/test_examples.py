"""Runs the Python examples on stand-ins for their models."""

import json
import runpy
import subprocess
import sys
import wave
from itertools import islice
from pathlib import Path

import numpy as np
import stand_ins
import weft
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_detect_draws_the_boxes_that_score_well(tmp_path):
    model = stand_ins.from_text("""
        detr (float[1, 3, h, w] photo) => (float[1, 2, 3] logits, float[1, 2, 4] boxes) {
            logits = Constant<value = float[1, 2, 3] {0, 0, 9, 0, 9, 0}>()
            boxes = Constant<value = float[1, 2, 4] {0.2, 0.2, 0.2, 0.2, 0.5, 0.5, 0.5, 0.8}>()
        }""")
    (tmp_path / "detr.onnx").write_bytes(model)
    (tmp_path / "detr.json").write_text('{"0": "dog", "1": "cat"}')
    Image.new("RGB", (200, 100)).save(tmp_path / "photo.png")
    command = [sys.executable, EXAMPLES / "detect.py", "photo.png", "boxes.png"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == "cat 1.00 at 50 10 150 90\n"
    assert Image.open(tmp_path / "boxes.png").getpixel((50, 50)) == (0, 255, 0)


def test_speak_writes_the_samples_of_the_known_phonemes(tmp_path):
    voice = tmp_path / "voice.onnx"
    voice.write_bytes(
        stand_ins.from_text("""
        voice (int64[1, n] ids, int64[1] count, float[3] scales) => (float[1, n] samples) {
            floats = Cast<to = 1>(ids)
            four = Constant<value = float {4}>()
            samples = Div(floats, four)
        }""")
    )
    settings = {
        "audio": {"sample_rate": 8000},
        "inference": {"noise_scale": 1, "length_scale": 1, "noise_w": 1},
        "phoneme_id_map": {"_": [0], "^": [1], "$": [-1], "ə": [9]},
    }
    Path(f"{voice}.json").write_text(json.dumps(settings))
    runpy.run_path(EXAMPLES / "speak.py")["speak"](voice, "ə?", tmp_path / "speech.wav", 0)
    with wave.open(str(tmp_path / "speech.wav")) as file:
        assert file.getframerate() == 8000
        assert np.frombuffer(file.readframes(9), np.int16).tolist() == [8192, 0, 32767, 0, -8192]


def test_generate_gives_each_step_the_cache_of_all_before_it():
    # The likeliest token is the sum of the text so far, modulo 64.
    model = stand_ins.from_text("""
        adder (int64[1, n] ids, int64[1, t] mask, float[1, 1, p, d] past)
            => (float[1, n, 64] logits, float[1, 1, t, d] present) {
            classes = Constant<value = int64 {64}>()
            levels = Constant<value = float[2] {0, 1}>()
            heads = Constant<value = int64[1] {1}>()
            positions = Constant<value = int64 {2}>()
            codes = OneHot(ids, classes, levels)
            keys = Unsqueeze(codes, heads)
            present = Concat<axis = 2>(past, keys)
            text = ArgMax<axis = 3, keepdims = 0>(present)
            sums = CumSum(text, positions)
            joined = Squeeze(sums, heads)
            chosen = Mod(joined, classes)
            logits = OneHot(chosen, classes, levels)
        }""")
    prompt = [1, *[0] * 70, 2]
    tokens = runpy.run_path(EXAMPLES / "generate.py")["generate"](weft.Model(model), prompt, 64)
    assert list(islice(tokens, 7)) == [3, 6, 12, 24, 48, 32, 0]
