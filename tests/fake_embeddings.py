"""A LangChain embedder that needs no model: a bag of words, in which a few synonyms are one word."""

import re
import zlib

import numpy as np
from langchain_core.embeddings import Embeddings

SYNONYMS = {"automobile": "car", "physician": "doctor", "french": "france"}


class FakeEmbeddings(Embeddings):
    def __init__(self, model="bag"):
        self.model, self.texts, self.broken = model, [], False

    def embed_documents(self, texts):
        if self.broken:
            raise ConnectionError("the key sk-secret was refused")
        self.texts += texts
        return [sum(map(self._word, re.findall(r"\w+", text.lower()) or [""])).tolist() for text in texts]

    def embed_query(self, text):
        return self.embed_documents([text])[0]

    def _word(self, word):
        return np.random.default_rng(zlib.crc32(f"{self.model} {SYNONYMS.get(word, word)}".encode())).normal(size=256)
