"""Makes any runtime a subject that `esmark qualify` can test.

    from esmark.adapter import Adapter

    class Mine(Adapter):
        def load(self, settings):
            self.model = my_runtime.load(settings.model, threads=settings.threads)

        def forward(self, ids):
            logits, hidden = self.model(ids)
            return {"logits": logits, "hidden": hidden}

    Mine().serve()

Then run `esmark qualify --subject 'cmd:python mine.py'`.
"""

from __future__ import annotations

import abc
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt

from esmark import _protocol
from esmark._library import Floats
from esmark._protocol import Message, Settings, UnsupportedError

__all__ = ["Adapter", "Settings", "UnsupportedError"]


class Adapter(abc.ABC):
    """The base class of an adapter.

    Import the runtime inside `load`. Standard output has been redirected to the log by
    then, so nothing that the runtime prints can corrupt the replies.

    Attributes:
        name: The subject's name in results. The default is the class's name.
        version: The runtime's version.
        precisions: The precisions that `load` supports. Others are refused.
        device_types: The supported device types, such as "cuda". Others are refused.
        gives_layers: Whether `forward` also returns "layers".
    """

    name = ""
    version = "unknown"
    precisions: Sequence[str] = ("fp32",)
    device_types: Sequence[str] = ("cpu",)
    gives_layers = False

    @abc.abstractmethod
    def load(self, settings: Settings) -> None:
        """Loads the folder `settings.model`. It may raise UnsupportedError."""

    @abc.abstractmethod
    def forward(self, ids: list[int]) -> Mapping[str, npt.ArrayLike]:
        """Runs one sequence, whose ids include cls and eos.

        Returns:
            "logits" as [tokens, vocabulary], and "hidden" as [tokens, width]. With
            `gives_layers`, also "layers" as [layers + 1, tokens, width].
        """

    def forward_batch(
        self, sequences: list[list[int]]
    ) -> Iterable[Mapping[str, npt.ArrayLike]]:
        """Runs sequences of any lengths, in order. Override it to batch them."""
        return map(self.forward, sequences)

    def serve(self) -> None:
        """Answers esmark's requests until standard input ends."""
        _protocol.serve(lambda settings: _LoadedAdapter(self, settings))


class _LoadedAdapter:
    """Implements `_protocol.Subject` on top of an Adapter."""

    def __init__(self, adapter: Adapter, settings: Settings) -> None:
        for attribute, asked, offered in [
            ("precisions", settings.precision, adapter.precisions),
            ("device_types", settings.device.partition(":")[0], adapter.device_types),
        ]:
            if asked not in offered:
                raise UnsupportedError(f"the adapter's `{attribute}` lack {asked}")
        adapter.load(settings)
        self._adapter = adapter

    def describe(self) -> Message:
        return {
            "name": self._adapter.name or type(self._adapter).__name__,
            "version": str(self._adapter.version),
            "supports": ["layers"] if self._adapter.gives_layers else [],
        }

    def run(self, request: Message) -> Message:
        tensors = {}
        for index, outputs in enumerate(self._adapter.forward_batch(request["ids"])):
            for name in request["want"]:
                tensors[f"{name}.{index}"] = _output(outputs, name)
        _save_safetensors(tensors, Path(request["out"]))
        return {}

    def tokenize(self, request: Message) -> Message:
        raise UnsupportedError("this adapter takes only ids")


def _output(outputs: Mapping[str, npt.ArrayLike], name: str) -> Floats:
    if name != "mean" or name in outputs:
        return np.asarray(outputs[name], np.float32)
    residues = _output(outputs, "hidden")[1:-1]
    total = residues.sum(axis=0, dtype=np.float64)
    return np.asarray(total / max(len(residues), 1), np.float32)


def _save_safetensors(tensors: Mapping[str, Floats], path: Path) -> None:
    """Writes the format by hand, since the wheel depends on NumPy alone."""
    entries, end = {}, 0
    for name, tensor in tensors.items():
        start, end = end, end + tensor.nbytes
        entries[name] = {
            "dtype": "F32",
            "shape": tensor.shape,
            "data_offsets": [start, end],
        }
    header = json.dumps(entries).encode()
    with path.open("wb") as file:
        file.write(len(header).to_bytes(8, "little") + header)
        file.writelines(tensor.tobytes() for tensor in tensors.values())
