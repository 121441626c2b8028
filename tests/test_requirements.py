"""What the project names of the outside world: models, lower bounds and the image's extras."""

import re
import tomllib
from pathlib import Path
from typing import get_args

import pytest
from genai_prices import Usage, calc_price
from openai.types.shared import chat_model
from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def test_the_openai_models_that_docs_and_messages_name_are_current_and_priced():
    files = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    files += (path for folder in ("adapters", "app", "nodes", "tools") for path in (ROOT / folder).rglob("*.py"))
    named = {name for path in files for name in re.findall(r"openai:(gpt-[\w.-]*\w)", path.read_text())}
    deprecated = Path(chat_model.__file__).read_text().partition("Deprecated values:")[2]
    assert named and deprecated
    for name in named:
        assert name in get_args(chat_model.ChatModel) and f'"{name}"' not in deprecated
        assert calc_price(Usage(input_tokens=1000), name, provider_id="openai").total_price > 0


@pytest.mark.parametrize("extra", ["anthropic", "copilot"])
def test_releases_that_lack_what_we_use_are_ruled_out(extra):
    """At 1.0.0, langchain-anthropic sends no effort, and Copilot's SDK reports no finish_reason."""
    assert "1.0.0" not in Requirement(EXTRAS[extra][0]).specifier


def test_the_image_has_claude_and_the_owl_syntaxes():
    installed = set(re.findall(r"/source\[(.*?)\]", (ROOT / "deploy" / "Dockerfile").read_text())[0].split(","))
    assert {"anthropic", "cluster", "owl"} <= installed <= EXTRAS.keys()
