"""Text written for models."""

from functools import cache
from importlib.resources import files


@cache
def prompt(name: str) -> str:
    """The text of a prompt, by its folder and name, such as "generate/plan"."""
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip()


def blocks(**sections: str) -> str:
    """Each text that is not empty, between tags that it cannot close itself."""
    return "\n\n".join(
        f"<{name}>\n{text.replace(f'</{name}', f'< /{name}')}\n</{name}>" for name, text in sections.items() if text
    )
