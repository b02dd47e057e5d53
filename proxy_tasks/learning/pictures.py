"""What a pretrained image classifier sees in a picture. It needs the `models` extra."""

import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from proxy_tasks.learning.encoder import identity, loading_from_hub
from proxy_tasks.learning.resources import Resources
from proxy_tasks.learning.samples import Cells

DEFAULT_IMAGE_MODEL = "microsoft/resnet-50"
TAGS = 5


class Sight(msgspec.Struct, array_like=True):
    pooled: bytes
    """The layer before the classifier, in half precision."""
    tags: list[str]
    """The likeliest classes, best first."""

    @property
    def vector(self) -> np.ndarray:
        return np.frombuffer(self.pooled, np.float16)


def image_model() -> str:
    return os.environ.get("SLUICE_IMAGE_MODEL") or DEFAULT_IMAGE_MODEL


def sights(items: Sequence[Cells], resources: Resources) -> list[Sight | None]:
    """None for an item without a picture. The model is loaded only if some picture is new."""
    digests = [
        hashlib.sha256(content).hexdigest() if (content := resources.image(cells)) else "" for cells in items
    ]
    owners = {digest: cells for digest, cells in zip(digests, items, strict=True) if digest}
    name = image_model()

    def look(new: list[str]) -> Iterator[bytes]:
        return (msgspec.msgpack.encode(_look(name, resources.image(owners[one]) or b"")) for one in new)

    found = resources.cached_bytes(["picture", identity(name), TAGS], list(owners), look)
    seen = {
        digest: msgspec.msgpack.decode(one, type=Sight) for digest, one in zip(owners, found, strict=True)
    }
    return [seen.get(digest) for digest in digests]


def _look(name: str, content: bytes) -> Sight:
    import torch
    from PIL import Image

    processor, model = _load(name)
    picture = Image.open(io.BytesIO(content)).convert("RGBA")
    # Only the middle square is looked at. Cutting it first keeps a long strip from being scaled up whole.
    (width, height), side = picture.size, min(picture.size)
    left, top = (width - side) // 2, (height - side) // 2
    square = picture.crop((left, top, left + side, top + side))
    opaque = Image.alpha_composite(Image.new("RGBA", square.size, "white"), square).convert("RGB")
    pixels = processor(opaque, return_tensors="pt", input_data_format="channels_last")["pixel_values"]
    pooled: list[torch.Tensor] = []
    with torch.no_grad(), model.classifier.register_forward_pre_hook(lambda _, given: pooled.extend(given)):
        scores = model(pixels.to(model.device)).logits[0]
    best = scores.argsort(descending=True)[:TAGS].tolist()
    tags = [model.config.id2label[number].partition(",")[0] for number in best]
    return Sight(pooled[0].half().cpu().numpy().tobytes(), tags)


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any]:
    from transformers import AutoModelForImageClassification
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    from proxy_tasks.learning.networks import device

    with loading_from_hub(
        f"The image model “{name:.200}” could not be loaded. SLUICE_IMAGE_MODEL may name another "
        "classifier on the Hugging Face hub, or a folder that holds one."
    ):
        model = AutoModelForImageClassification.from_pretrained(name, trust_remote_code=False)
        processor = AutoImageProcessor.from_pretrained(name, trust_remote_code=False, backend="pil")
    return processor, model.float().eval().to(device())
