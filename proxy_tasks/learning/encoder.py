"""A frozen pretrained encoder that turns spans of text into vectors. It needs the `models` extra."""

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from proxy_tasks.corpora.files import Progress
from proxy_tasks.errors import InputError

DEFAULT_ENCODER = "FacebookAI/roberta-base"
TOKENS_AT_ONCE = 2048
LONGEST_WINDOW = 256
# No window reaches this far from its span, so the rest of a long text need not be tokenized.
_REACH_IN_CHARACTERS = 16 * LONGEST_WINDOW

Span = tuple[int, int]


class Passage(NamedTuple):
    """A text and its spans of interest, as character offsets. A long text is read around the first span."""

    text: str
    spans: Sequence[Span | None]


class _Window(NamedTuple):
    tokens: tuple[int, ...]
    members: list[np.ndarray]
    """The positions of each span's tokens."""


def is_available() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers"))


def identity(name: str) -> list[Any]:
    """What a cache knows an encoder by. A folder's files may be replaced under the same name."""
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (Path raises on an unknown user)
    files = sorted(folder.iterdir()) if os.path.isdir(folder) else []  # noqa: PTH112 (and on a long name)
    return [name, *((file.name, file.stat().st_mtime_ns) for file in files if file.is_file())]


@lru_cache(maxsize=1)
def load_encoder(name: str) -> "Encoder":
    """The encoder last used stays in memory."""
    return Encoder(name)


def unload_encoder() -> None:
    if load_encoder.cache_info().currsize:
        load_encoder.cache_clear()
        gc.collect()  # An encoder refers to itself, and would hold its memory until some later collection.


class Encoder:
    def __init__(self, name: str = DEFAULT_ENCODER) -> None:
        """`name` is a model on the Hugging Face hub, or a folder."""
        if not is_available():
            raise InputError(f"The encoder “{name}” needs: pip install 'sluice-annotation[models]'")
        # PyTorch keeps a compiled kernel for each shape of batch, which adds up to a gigabyte.
        for setting in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
            os.environ.setdefault(setting, "16")
        from proxy_tasks.learning.networks import device

        self.name = name
        self._tokenizer, model = _load(name)
        self._model = model.eval().to(device())
        self._tokens = lru_cache(maxsize=1)(self._tokenize)
        self.width: int = model.config.hidden_size
        self.depth: int = model.config.num_hidden_layers
        # RoBERTa keeps two of its positions for itself.
        positions = getattr(model.config, "max_position_embeddings", LONGEST_WINDOW + 2) - 2
        self._window_size = min(LONGEST_WINDOW, self._tokenizer.model_max_length, positions)
        # Transformers hooks into the layers on its first reading, so that one must pass through them all.
        self._states([(0,)], [self.depth], rough=False)

    def span_vectors(
        self,
        passages: Sequence[Passage],
        depths: Sequence[float] = (1.0,),
        progress: Progress | None = None,
        *,
        peak: bool = False,
        rough: bool = False,
    ) -> np.ndarray:
        """An array of passages × spans × `width`: the mean over each span's tokens and the chosen layers.

        `depths` name layers as shares of the model's depth, so that one choice suits models of any size.
        A span that is None, or lies outside the window, gets zeros. Passages of one text share one reading.
        `peak` adds a span: the maximum over the first one's tokens. `rough` computes in 16 bits where the
        processor is quicker at that.
        """
        layers = sorted({round(depth * self.depth) for depth in depths})
        windows = [self._window(passage) for passage in passages]
        readers: dict[tuple[int, ...], list[int]] = {}
        for row, window in enumerate(windows):
            readers.setdefault(window.tokens, []).append(row)
        spans = max((len(passage.spans) for passage in passages), default=0)
        vectors = np.zeros((len(passages), spans + peak, self.width), np.float32)
        done, total = 0, sum(map(len, readers))
        for batch in _batches(sorted(readers, key=len)):
            for tokens, states in zip(batch, self._states(batch, layers, rough), strict=True):
                for row in readers[tokens]:
                    for column, members in enumerate(windows[row].members):
                        if members.size:
                            vectors[row, column] = states[members].mean(axis=0)
                            if peak and not column:
                                vectors[row, -1] = states[members].max(axis=0)
            done += sum(map(len, batch))
            if progress:
                progress(done / total)
        return vectors

    @cached_property
    def embeddings(self) -> np.ndarray:
        """The input vector of each piece in the vocabulary."""
        return self._model.get_input_embeddings().weight.detach().cpu().numpy()

    def word_vectors(self, words: Sequence[str]) -> np.ndarray:
        """Words × the width of the input embeddings: the mean over each word's pieces, out of context."""
        vectors = np.zeros((len(words), self.embeddings.shape[1]), np.float32)
        for row, word in enumerate(words):
            if pieces := self._tokenizer.encode(f" {word}", add_special_tokens=False, verbose=False):
                vectors[row] = self.embeddings[pieces].mean(axis=0)
        return vectors

    def _window(self, passage: Passage) -> _Window:
        focus = next((span[0] for span in passage.spans if span), 0)
        skipped = max(focus - _REACH_IN_CHARACTERS, 0)
        tokens, offsets, is_special = self._tokens(passage.text[skipped : focus + _REACH_IN_CHARACTERS])
        starts, ends = offsets.T + skipped
        if (excess := tokens.size - self._window_size) > 0:
            kept = is_special.copy()
            ordinary = np.flatnonzero(~kept)
            room = ordinary.size - excess
            first = np.clip(np.searchsorted(ends[ordinary], focus, "right") - room // 2, 0, excess)
            kept[ordinary[first : first + room]] = True
            tokens, starts, ends = tokens[kept], starts[kept], ends[kept]
        spans = [span or (0, 0) for span in passage.spans]
        members = [np.flatnonzero((starts < end) & (ends > start) & (starts < ends)) for start, end in spans]
        return _Window(tuple(tokens.tolist()), members)

    def _tokenize(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found = self._tokenizer(text, return_offsets_mapping=True, split_special_tokens=True, verbose=False)
        is_special = np.array([part is None for part in found.sequence_ids()])
        return np.array(found["input_ids"] or [0]), np.array(found["offset_mapping"] or [(0, 0)]), is_special

    def _states(self, batch: list[tuple[int, ...]], layers: list[int], rough: bool) -> np.ndarray:
        import torch

        tokens = torch.full((len(batch), len(batch[-1])), self._tokenizer.pad_token_id or 0)
        mask = torch.zeros_like(tokens)
        for row, window in enumerate(batch):
            tokens[row, : len(window)], mask[row, : len(window)] = torch.tensor(window), 1
        device = self._model.device
        halved = torch.autocast(device.type, torch.bfloat16, enabled=rough and has_bfloat16(device.type))
        with torch.no_grad(), halved, self._stopping_at(layers[-1]):
            output = self._model(
                input_ids=tokens.to(device), attention_mask=mask.to(device), output_hidden_states=True
            )
            return (
                torch.stack([output.hidden_states[layer] for layer in layers]).float().mean(0).cpu().numpy()
            )

    @contextmanager
    def _stopping_at(self, layer: int) -> Iterator[None]:
        """Leave out the layers above, in the architectures where that is known to change nothing."""
        if self._model.config.model_type not in ("bert", "roberta", "xlm-roberta"):
            yield
            return
        stack = self._model.encoder
        whole, stack.layer = stack.layer, stack.layer[: max(layer, 1)]
        try:
            yield
        finally:
            stack.layer = whole


def has_bfloat16(device: str) -> bool:
    """Whether the hardware multiplies 16-bit numbers itself. Emulating that is slower than using 32."""
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())


def _batches(by_length: list[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    batch: list[tuple[int, ...]] = []
    for window in by_length:
        if batch and (len(batch) + 1) * len(window) > TOKENS_AT_ONCE:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


@contextmanager
def loading_from_hub(advice: str) -> Iterator[None]:
    """Any failure inside becomes this advice, with the cause."""
    from transformers.utils import logging

    # Loading reports every unused task head, which is expected here and would alarm.
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, the network and the file formats each have errors of their own
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"{advice} ({reason:.200})") from error


def _load(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    with loading_from_hub(
        f"The encoder “{name:.200}” could not be loaded. Name a model on the Hugging Face hub, such as "
        f"{DEFAULT_ENCODER}, or a folder that holds one."
    ):
        source = str(Path(name).expanduser()) if name.startswith("~") else name
        model = AutoModel.from_pretrained(source, trust_remote_code=False, dtype=torch.float32)
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if not tokenizer.is_fast or model.config.is_encoder_decoder:
        raise InputError(
            f"“{name:.200}” is not a text encoder with a fast tokenizer, as {DEFAULT_ENCODER} is."
        )
    return tokenizer, model
