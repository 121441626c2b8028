"""Sentence encoders with ONNX weights, from a folder or from the Hugging Face Hub."""

import json
import logging
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from ...core.errors import InputError
from ...state.settings import Settings
from ..http import is_allowed
from ..models.failures import tls_advice
from ..network import has_own_bundle, tls_context

_WEIGHTS, _TOKENIZER, _POOLING = ("onnx/model.onnx", "model.onnx"), "tokenizer.json", "1_Pooling/config.json"
_HUB, _HUB_STORAGE = "huggingface.co", "cas-bridge.xethub.hf.co"
_LONGEST, _TOKENS_AT_ONCE = 128, 1024
_log = logging.getLogger(__name__)


class EmbedderError(InputError):
    """An embedder cannot be had, or has failed."""


class OnnxEncoder:
    """The weights are read when the first text comes, which with a full embedding cache is never."""

    def __init__(self, folder: Path) -> None:
        weights = _weights_in(folder)
        if weights is None:
            raise InputError(f"an embedder's folder needs {_TOKENIZER}, and {' or '.join(_WEIGHTS)}.", str(folder))
        self._folder, self._weights, self._lock = folder, weights, threading.Lock()
        files = [path for path in (weights, folder / _TOKENIZER, folder / _POOLING) if path.exists()]
        self.identity = repr([(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files])

    @cached_property
    def _parts(self) -> tuple[Any, Any, bool]:
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        session = onnxruntime.InferenceSession(self._weights, options, providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(self._folder / _TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_LONGEST)
        pooling = json.loads((self._folder / _POOLING).read_bytes()) if (self._folder / _POOLING).exists() else {}
        return session, tokenizer.compile(), bool(pooling.get("pooling_mode_cls_token"))

    def __call__(self, texts: list[str]) -> list[np.ndarray]:
        with self._lock:
            session, tokenizer, by_first_token = self._parts
        # Texts of one length need no padding, so none is computed, and a text's vector does not depend on its batch.
        by_length: dict[int, dict[int, list[int]]] = {}
        for place, encoding in enumerate(tokenizer.encode_batch(texts)):
            by_length.setdefault(len(encoding.ids), {})[place] = encoding.ids
        vectors = {}
        for length, group in by_length.items():
            places, size = list(group), _TOKENS_AT_ONCE // max(length, 1)
            for batch in (places[start : start + size] for start in range(0, len(places), size)):
                ids = np.array([group[place] for place in batch], np.int64)
                given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
                states = session.run(None, {one.name: given[one.name] for one in session.get_inputs()})[0]
                pooled = states if states.ndim == 2 else states[:, 0] if by_first_token else states.mean(axis=1)
                vectors.update(zip(batch, pooled, strict=True))
        return [vectors[place] for place in range(len(texts))]


def hub_folder(repository: str, settings: Settings) -> Path:
    """Where a repository's files are, in the Hub's own cache. Only if they are not there is the network used."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, HFValidationError

    try:
        cached = try_to_load_from_cache(repository, _TOKENIZER)
    except HFValidationError as error:
        cause = "is not an embedder. Give a folder, a Hugging Face repository, ollama:NAME, openai:NAME or none."
        raise InputError(cause, repository) from error
    if isinstance(cached, str) and _weights_in(Path(cached).parent):
        return Path(cached).parent
    host = urlsplit(constants.ENDPOINT).hostname or ""
    if settings.offline or constants.HF_HUB_OFFLINE:
        raise EmbedderError(f"the embedder {repository} is not downloaded, and the run is offline.")
    # The Hub's client follows redirects by itself, so the hosts that they lead to must be allowed beforehand.
    needed = (_HUB, _HUB_STORAGE) if host == _HUB else (host,)
    if not all(is_allowed(name, settings) for name in needed):
        hosts = f"{_HUB} and *.hf.co" if host == _HUB else host
        raise EmbedderError(f"the embedder {repository} is not downloaded, and allowed_hosts would need {hosts}.")
    _log.warning("Downloading the embedder %s from %s, once, to %s.", repository, host, constants.HF_HUB_CACHE)
    try:
        if has_own_bundle():
            _trust_own_bundle()
        # A download would try an unreachable Hub again for half a minute, and this asks once.
        get_hf_file_metadata(hf_hub_url(repository, _TOKENIZER), timeout=settings.http_timeout)
        folder = Path(hf_hub_download(repository, _TOKENIZER)).parent
        # The weights come last: with them, the download counts as complete.
        for name in (_POOLING, *_WEIGHTS):
            with suppress(EntryNotFoundError):
                if not _weights_in(folder):
                    hf_hub_download(repository, name)
    except Exception as error:  # the client raises its own, its HTTP library's and the system's
        cause = f"the embedder {repository} could not be downloaded from {host} ({type(error).__name__})."
        raise EmbedderError(cause + tls_advice(error)) from error
    if not _weights_in(folder):
        raise EmbedderError(f"the embedder {repository} has no {' or '.join(_WEIGHTS)} that {host} would serve.")
    return folder


def _trust_own_bundle() -> None:
    """Give the Hub its usual client, but with our authorities. It has one for the whole process, and no argument."""
    import httpx2
    from huggingface_hub import get_session, set_client_factory

    hooks, tls = get_session().event_hooks, tls_context()
    set_client_factory(lambda: httpx2.Client(verify=tls, event_hooks=hooks, follow_redirects=True, timeout=None))


def _weights_in(folder: Path) -> Path | None:
    found = (folder / name for name in _WEIGHTS if (folder / name).is_file() and (folder / _TOKENIZER).is_file())
    return next(found, None)
