"""Finds and reads the lines of text in one picture, with RapidOCR and the models in its wheel."""

import math
from importlib.resources import files
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

import grab_shared.inference  # noqa: F401  (before RapidOCR imports OpenVINO)
from grab_shared.vectors import Floats, Pictures

Corners: TypeAlias = Floats  # x and y of a line's four corners, clockwise from the top left

GRID = 32  # the detector's sides are multiples of this
LINE_HEIGHT, LONGEST_LINE = 48, 3200  # as the recogniser sees it


class Reading(NamedTuple):
    text: str
    confidence: float


class Ocr:
    def __init__(self, threads: int) -> None:
        from rapidocr import EngineType, RapidOCR

        models = files("rapidocr") / "models"
        self.engine = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "EngineConfig.openvino.inference_num_threads": threads,
                "EngineConfig.openvino.enable_cpu_pinning": False,
                "EngineConfig.openvino.inference_precision_hint": "f32",
                "Det.engine_type": EngineType.OPENVINO,
                "Rec.engine_type": EngineType.OPENVINO,
                # Given paths, it downloads nothing.
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                "Det.limit_side_len": GRID,  # so that it keeps the size that it is given
                "Rec.rec_img_shape": [3, LINE_HEIGHT, LINE_HEIGHT],  # so that a short line costs little
            }
        )

    def find(self, picture: Pictures, scale: float) -> list[Corners]:
        """The detector sees the picture at about this scale."""
        height, width = picture.shape[:2]
        size = np.maximum(np.round(np.array([width, height]) * scale / GRID), 1).astype(int) * GRID
        found = self.engine(_prepared(picture, *size), use_det=True, use_cls=False, use_rec=False)
        boxes = getattr(found, "boxes", None)
        return [] if boxes is None else list((boxes * (width, height) / size).astype(np.float32))

    def read(self, picture: Pictures, corners: Corners) -> Reading:
        from rapidocr.utils.process_img import get_rotate_crop_image

        line = get_rotate_crop_image(picture, corners)
        # Each new width costs OpenVINO time and memory, so there are few.
        width = min(math.ceil(LINE_HEIGHT * line.shape[1] / line.shape[0] / GRID) * GRID, LONGEST_LINE)
        read = self.engine.recognize_txt([_prepared(line, width, LINE_HEIGHT)])
        return Reading(" ".join(read.txts[0].split()), float(read.scores[0]))


def _prepared(picture: Pictures, width: int, height: int) -> Pictures:
    method = cv2.INTER_AREA if height < len(picture) * 0.75 else cv2.INTER_LINEAR
    return np.asarray(cv2.cvtColor(cv2.resize(picture, (width, height), interpolation=method), cv2.COLOR_RGB2BGR))
