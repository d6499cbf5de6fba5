"""Draws the boxes of the objects in a photo, with DETR (huggingface.co/facebook/detr-resnet-50).

    python detect.py photo.jpg boxes.png

It needs Pillow. The first run also needs torch, transformers, timm and onnx, with which it writes
detr.onnx and detr.json, the names of the classes, into the current folder.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import weft
from PIL import Image, ImageDraw, ImageOps

SHORT_SIDE = 512
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


class Detection(NamedTuple):
    label: int
    score: float
    box: tuple[float, float, float, float]  # left, top, right and bottom, in the photo's pixels


def export(path: Path) -> None:
    import torch
    import transformers

    detr = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
    path.with_suffix(".json").write_text(json.dumps(detr.config.id2label))
    open_sizes = {"photo": {2: "height", 3: "width"}}
    example = (torch.zeros(1, 3, SHORT_SIDE, SHORT_SIDE),)
    torch.onnx.export(
        detr,
        example,
        path,
        dynamo=False,
        input_names=["photo"],
        dynamic_axes=open_sizes,
        output_names=["logits", "boxes"],
    )


def detect(path: Path, photo: Image.Image, least_score: float) -> list[Detection]:
    scale = SHORT_SIDE / min(photo.size)
    resized = photo.resize((round(photo.width * scale), round(photo.height * scale)))
    pixels = (np.asarray(resized, np.float32) / 255 - MEAN) / DEVIATION
    # The model also gives its hidden states, which are of no use here. The transpose copies
    # nothing: Weft reads the pixels as they lie.
    model = weft.Model(path, outputs=["logits", "boxes"])
    logits, boxes = model(pixels[None].transpose(0, 3, 1, 2))
    # The last class stands for no object. Only the rows that are kept leave the device.
    scores, labels = weft.top_k(weft.softmax(logits, axis=-1)[..., :-1], k=1)
    is_kept = weft.reshape(scores > least_score, shape=(-1,))
    kept = (weft.compress(each, is_kept, axis=1).numpy()[0] for each in (labels, scores, boxes))
    return [
        Detection(
            label.item(),
            score.item(),
            (
                (x - width / 2) * photo.width,
                (y - height / 2) * photo.height,
                (x + width / 2) * photo.width,
                (y + height / 2) * photo.height,
            ),
        )
        for label, score, (x, y, width, height) in zip(*kept, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws the boxes of the objects in a photo.")
    parser.add_argument("photo", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", type=Path, default=Path("detr.onnx"))
    parser.add_argument("--least-score", type=float, default=0.9)
    given = parser.parse_args()
    photo = ImageOps.exif_transpose(Image.open(given.photo)).convert("RGB")
    if not given.model.exists():
        export(given.model)
    names = json.loads(given.model.with_suffix(".json").read_bytes())
    pen, thickness = ImageDraw.Draw(photo), 1 + max(photo.size) // 400
    for label, score, box in detect(given.model, photo, given.least_score):
        caption = f"{names[str(label)]} {score:.2f}"
        print(caption, "at", *map(round, box))
        pen.rectangle(box, outline="lime", width=thickness)
        corner = (max(box[0], 0) + 2 * thickness, max(box[1], 0) + thickness)
        pen.text(
            corner, caption, "lime", font_size=8 * thickness, stroke_width=1, stroke_fill="black"
        )
    photo.save(given.output)


if __name__ == "__main__":
    main()
