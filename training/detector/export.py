"""Writes the files of models/builtin."""

import argparse
import json
import shutil
from pathlib import Path

import onnx
from encoder import Scorer
from student_graph import screens_to_onnx
from tokens import STRIDE, WINDOW

WEIGHTS = "encoder.onnx_data"


def export(work: Path, round_number: int, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / "student.onnx").write_bytes(screens_to_onnx(work))
    # onnxruntime maps a separate weights file, where it would copy an embedded one: 40 MB less for each worker.
    (out / WEIGHTS).unlink(missing_ok=True)
    encoder = onnx.load_from_string(Scorer(work, round_number).model)
    onnx.save(encoder, out / "encoder.onnx", save_as_external_data=True, location=WEIGHTS, size_threshold=100_000)
    (out / WEIGHTS).chmod(0o644)
    shutil.copyfile(work / "vocabulary.json", out / "vocabulary.json")
    calibration = json.loads((work / "calibration.json").read_text())
    manifest = {"format": 3, "window": WINDOW, "stride": STRIDE, **calibration}
    (out / "model.json").write_text(json.dumps(manifest, indent=2) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--round", type=int, required=True)
    parser.add_argument("--out", type=Path, required=True)
    arguments = parser.parse_args()
    export(arguments.work, arguments.round, arguments.out)
