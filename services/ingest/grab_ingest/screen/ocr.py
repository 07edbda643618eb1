"""Finds and reads the lines of text in one picture, with RapidOCR and the models in its wheel."""

from importlib.resources import files
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from rapidocr import EngineType, RapidOCR
from rapidocr.ch_ppocr_det import TextDetector
from rapidocr.ch_ppocr_rec import TextRecognizer
from rapidocr.utils.process_img import get_rotate_crop_image

import grab_shared.inference  # noqa: F401  (before RapidOCR imports OpenVINO, as it loads a model)
from grab_ingest.screen.wording import letters
from grab_shared.vectors import Floats, Pictures

Corners: TypeAlias = Floats  # x and y of a line's four corners, clockwise from the top left

GRID = 32  # the detector's sides are multiples of this
LINE_HEIGHT = 48  # as the recogniser sees it
# Each new width costs OpenVINO time and memory, so lines are stretched to one of a few.
LINE_WIDTHS = [8 * round(8 * 1.2**step) for step in range(22)]
SMALLEST_HEIGHT = 7
LEGIBLE, SURE = 0.85, 0.95  # confidences
LIKELY_SPACE = 0.25


class Reading(NamedTuple):
    text: str
    confidence: float

    @property
    def is_text(self) -> bool:
        """Textures give a character or two, or low confidence."""
        count = len(letters(self.text))
        return count >= 2 and self.confidence >= (LEGIBLE if count > 3 else SURE)

    @property
    def doubtful(self) -> bool:
        """Some character may well be wrong. The confidence is the mean of theirs."""
        return len(self.text) * (1 - self.confidence) > 0.15

    @property
    def worth(self) -> float:
        """Of two readings of a line, the fuller is better unless its further characters are guesses."""
        return len(self.text) * (self.confidence - 0.8)


class Ocr:
    def __init__(self, threads: int) -> None:
        models = files("rapidocr") / "models"
        settings = RapidOCR(
            params={
                "Global.log_level": "critical",
                "EngineConfig.openvino.inference_num_threads": threads,
                "EngineConfig.openvino.enable_cpu_pinning": False,
                "EngineConfig.openvino.inference_precision_hint": "f32",  # so that every processor reads alike
                "Det.engine_type": EngineType.OPENVINO,
                "Rec.engine_type": EngineType.OPENVINO,
                # Given paths, it downloads nothing.
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                # With ImageNet's statistics, rather than RapidOCR's default, it misses far fewer small lines.
                "Det.mean": [0.485, 0.456, 0.406],
                "Det.std": [0.229, 0.224, 0.225],
                "Det.limit_side_len": GRID,  # so that it keeps the size that it is given
            }
        ).cfg
        settings.Det.engine_cfg = settings.Rec.engine_cfg = settings.EngineConfig.openvino
        self.detector, self.recogniser = TextDetector(settings.Det), TextRecognizer(settings.Rec)

    def find(self, picture: Pictures, scale: float) -> list[Corners]:
        """The detector sees the picture at about this scale."""
        height, width = picture.shape[:2]
        size = np.maximum(np.round(np.array([width, height]) * scale / GRID), 1).astype(int) * GRID
        boxes = self.detector(_prepared(picture, *size)).boxes
        lines = [] if boxes is None else (boxes * (width, height) / size).astype(np.float32)
        return [corners for corners in lines if _may_be_words(corners)]

    def read(self, picture: Pictures, corners: Corners) -> list[tuple[Corners, Reading]]:
        """One line, or the two of a large title that is set so tightly that it was found as one."""
        whole = self._read_line(picture, corners)
        if whole.confidence < SURE and len(whole.text) > 2 and shape(corners)[0] > min(picture.shape[:2]) / 6:
            halves = [_slice(corners, 0.05, 0.53), _slice(corners, 0.47, 0.95)]
            readings = [self._read_line(picture, half) for half in halves]
            if all(reading.is_text for reading in readings) and readings[0].text != readings[1].text:
                return list(zip(halves, readings, strict=True))
        return [(corners, whole)]

    def _read_line(self, picture: Pictures, corners: Corners) -> Reading:
        line = get_rotate_crop_image(picture, corners)
        length = LINE_HEIGHT * line.shape[1] / line.shape[0]
        width = next((width for width in LINE_WIDTHS if width >= length), LINE_WIDTHS[-1])
        batch = self.recogniser.resize_norm_img(_prepared(line, width, LINE_HEIGHT), width / LINE_HEIGHT)[None]
        chances = self.recogniser.session(batch)
        # Between tightly set words it wavers between nothing, its first symbol, and a space, its last.
        chances[..., -1] += chances[..., 0] * (chances[..., -1] > LIKELY_SPACE)
        ((text, confidence),), _ = self.recogniser.postprocess_op(chances)
        return Reading(" ".join(text.split()), float(confidence))


def shape(corners: Corners) -> tuple[float, float]:
    """The height and length of a line, whichever way it runs."""
    height, length = sorted(np.linalg.norm(corners[[1, 3]] - corners[0], axis=1).tolist())
    return height, length


def _may_be_words(corners: Corners) -> bool:
    height, length = shape(corners)
    return height >= SMALLEST_HEIGHT and length >= 1.2 * height


def _slice(corners: Corners, top: float, bottom: float) -> Corners:
    upper, sides = corners[:2], corners[[3, 2]] - corners[:2]
    return np.concatenate([upper + top * sides, (upper + bottom * sides)[::-1]]).astype(np.float32)


def _prepared(picture: Pictures, width: int, height: int) -> Pictures:
    method = cv2.INTER_AREA if height < len(picture) * 0.75 else cv2.INTER_LINEAR
    return np.asarray(cv2.cvtColor(cv2.resize(picture, (width, height), interpolation=method), cv2.COLOR_RGB2BGR))
