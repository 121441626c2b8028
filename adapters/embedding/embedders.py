"""Text embedders, each behind a cache of what it has computed."""

import threading
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.answers.retrieval.vectors import unit
from ...core.errors import InputError
from ...state.events import announce
from ...state.settings import Settings
from ..cache.embeddings import embedding_cache
from ..cache.key_value import KeyValueCache
from ..models.failures import diagnose, model_retries, tls_advice
from .onnx_encoder import EmbedderError, OnnxEncoder, hub_folder

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

__all__ = ["Embedder", "EmbedderError", "open_embedder"]

Encode = Callable[[list[str]], Sequence[Any]]

_AT_ONCE = 512
_MODEL_FIELDS = ("model", "model_name", "model_id", "repo_id", "model_path")
_OTHER_FIELDS = ("dimensions", "size", "deployment", "base_url", "openai_api_base", "encode_kwargs", "task_type")


class Embedder:
    """Turns texts into vectors. Threads may share it. ``embedded`` counts the texts that were not in the cache."""

    def __init__(self, name: str, cache: KeyValueCache[np.ndarray], texts: Encode, questions: Encode) -> None:
        self.name, self.embedded = name, 0
        self._cache, self._texts, self._questions = cache, texts, questions
        self._counting = threading.Lock()

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """A row of length 1 for each text. Raises EmbedderError."""
        return self._vectors(texts, "text", self._texts)

    def embed_question(self, question: str) -> np.ndarray:
        """Some models embed a question otherwise than the text that answers it."""
        return self._vectors([question], "question", self._questions)[0]

    def _vectors(self, texts: Sequence[str], role: str, encode: Encode) -> np.ndarray:
        keys = {text: f"{role} {text}" for text in texts}
        known = self._cache.get_many(keys.values())
        missing = sorted((text for text, key in keys.items() if key not in known), key=len)
        for start in range(0, len(missing), _AT_ONCE):
            if len(missing) > _AT_ONCE:
                announce("embed", f"Embedding {len(missing):,} names, once", start, len(missing))
            batch = missing[start : start + _AT_ONCE]
            fresh = dict(zip(map(keys.__getitem__, batch), _computed(self.name, encode, batch), strict=True))
            self._cache.put_many(fresh)
            known |= fresh
            with self._counting:
                self.embedded += len(batch)
        if len({len(vector) for vector in known.values()}) > 1:
            raise EmbedderError(f"the embedder {self.name} has changed its vectors. Delete {self._cache.storage.path}.")
        return np.array([known[keys[text]] for text in texts]) if texts else np.zeros((0, 0), np.float32)


def open_embedder(
    settings: Settings, choice: "str | Embeddings | None" = None, notes: list[str] | None = None
) -> Embedder | None:
    """The chosen embedder, or that of the settings. If there is none to be had, the reason is added to ``notes``.

    A choice that cannot name an embedder raises InputError.
    """
    try:
        return _open(settings, settings.retrieval.embedder if choice is None else choice)
    except EmbedderError as error:
        if notes is not None:
            notes.append(str(error))
        return None


def _open(settings: Settings, choice: "str | Embeddings") -> Embedder:
    if not isinstance(choice, str):
        return _wrapped(choice, settings)
    provider, _, name = (choice := choice.strip()).partition(":")
    if choice.lower() == "none":
        raise EmbedderError("the embedder is switched off.")
    if provider in ("ollama", "openai") and name:
        return _wrapped(_ollama(name, settings) if provider == "ollama" else _openai(name, settings), settings, choice)
    folder = Path(choice).expanduser()
    encoder = OnnxEncoder(folder if choice and folder.is_dir() else hub_folder(choice, settings))
    return Embedder(choice, embedding_cache(settings.home, encoder.identity), encoder, encoder)


def _wrapped(model: "Embeddings", settings: Settings, name: str | None = None) -> Embedder:
    if not (hasattr(model, "embed_documents") and hasattr(model, "embed_query")):
        raise InputError(f"an embedder is a name or a LangChain Embeddings object, not a {type(model).__name__}.")

    def questions(texts: list[str]) -> list[list[float]]:
        return [model.embed_query(text) for text in texts]

    # A caller's own object keeps its own retries.
    encoders = [_retried(each, settings) if name else each for each in (model.embed_documents, questions)]
    kind, models = type(model), [v for field in _MODEL_FIELDS if isinstance(v := getattr(model, field, None), str)]
    name = name or ":".join((kind.__name__, *models[:1]))
    # An object that does not name its model is known by what it makes of one text.
    which = models or (_computed(name, questions, ["owlsmith"])[0].round(3) + 0).tolist()
    identity = repr([kind.__module__, kind.__qualname__, which, *(getattr(model, f, None) for f in _OTHER_FIELDS)])
    return Embedder(name, embedding_cache(settings.home, identity), *encoders)


def _retried(encode: Encode, settings: Settings) -> Encode:
    def call(texts: list[str]) -> Sequence[Any]:
        retries, tries = model_retries(settings), count(1)
        while True:
            try:
                return encode(texts)
            except Exception as error:
                failure = diagnose(error, ())
                is_worth_it = failure.is_worth_retrying(settings.model_timeout)
                if not (is_worth_it and retries.wait(next(tries), failure.retry_after)):
                    raise

    return call


def _computed(name: str, encode: Encode, texts: list[str]) -> np.ndarray:
    try:
        # Services refuse an empty text, and tokenizers a lone surrogate.
        vectors = np.array(encode([text.encode(errors="replace").decode() or " " for text in texts]), np.float32)
    except Exception as error:  # each client has its own, and its message may quote a key
        status = f", status {code}" if (code := getattr(error, "status_code", None)) else ""
        raise EmbedderError(
            f"the embedder {name} failed ({type(error).__name__}{status}).{tls_advice(error)}"
        ) from error
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
        raise EmbedderError(f"the embedder {name} did not give one vector of numbers for each text.")
    return unit(vectors)


def _ollama(name: str, settings: Settings) -> "Embeddings":
    from langchain_ollama import OllamaEmbeddings

    from ..models.ollama_chat import connection

    return OllamaEmbeddings(model=name, **connection(timeout=settings.model_timeout))


def _openai(name: str, settings: Settings) -> "Embeddings":
    from langchain_openai import OpenAIEmbeddings

    from ..models.openai_chat import connection

    return OpenAIEmbeddings(
        model=name,
        timeout=settings.model_timeout,
        # The check downloads a tokenizer and sends token numbers, which other servers do not take.
        check_embedding_ctx_length=False,
        **connection(f"the embedder openai:{name}"),
    )
