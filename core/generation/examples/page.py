"""One HTML page with every example. It loads nothing, and all that comes from the input is escaped."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files
from statistics import median
from urllib.parse import quote

from ...rdf.terms import Term, is_iri, local_name
from ...rdf.vocabulary import OWL, RDF, is_built_in
from ...text.english import capital, counted, with_full_stop
from ..diagrams.diagram import one_line, wrapped
from ..diagrams.svg import DARK_RULES, svg_element
from ..iri_comments import opaque_label
from ..job import Job
from .collection import Example, ExampleSet
from .example import MissingExample, ShownProperty

_LONGEST_DEFINITION = 150  # of a property
_DEEPEST = 6  # level of the class tree that is still indented further
_TOKENS = re.compile(
    r'''(?P<text>"""(?:[^\\]|\\.)*?"""|"(?:[^"\\\n]|\\.)*")|(?P<iri><[^<>\s]*>)|(?P<note>^@prefix.*|\#.*)''',
    re.MULTILINE,
)


def page(found: ExampleSet) -> str:
    job, assets = found.job, files(__name__.rpartition(".")[0])
    dark = f"@media (prefers-color-scheme: dark) {{ {DARK_RULES} }}\n"
    style, script = (assets / "page.css").read_text("utf-8") + dark, (assets / "page.js").read_text("utf-8")
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src '{_hash(script)}'"
    by_class = {example.instance.cls: example for example in found.examples}
    tree, title = list(_tree(job, by_class)), _html(_title(job))
    links = (
        f'<li class="level-{min(level, _DEEPEST)}"><a href="#{_anchor(one)}">{_html(_heading(job, one))}</a></li>'
        for one, level in tree
    )
    return "\n".join(
        [
            '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
            f"<title>{title}: examples</title>\n<style>{style}</style>\n</head>\n<body>",
            '<nav aria-label="Classes">',
            '<input type="search" id="filter" placeholder="Find a class" aria-label="Find a class" hidden>',
            '<ul id="classes">',
            *links,
            "</ul>\n</nav>\n<main>",
            f'<header><p class="kicker">An example of each class</p><h1>{title}</h1>{_introduction(found)}</header>',
            *_left_out(job, found.left_out),
            *(_section(job, example, by_class) for example, _ in tree),
            '<p id="none" class="quiet" hidden>No class matches.</p>',
            f"</main>\n<script>{script}</script>\n</body>\n</html>\n",
        ]
    )


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def _html(said: str) -> str:
    return escape(one_line(said))


def _anchor(example: Example) -> str:
    return f"class-{example.stem}"


def _title(job: Job) -> str:
    """What the first file calls itself, or else its name."""
    inputs, ontology = job.schema.inputs, job.hints.ontology
    first = (inputs.ontologies.roots + inputs.shapes.roots)[0]
    headers = sorted(first.graph.subjects(RDF.type, OWL.Ontology))
    named = (ontology.label(header, job.hints.language) for header in headers)
    return next(filter(None, named), re.split(r"[/\\]", first.name.rstrip("/"))[-1])


def _heading(job: Job, example: Example) -> str:
    """The label of the class, or else its name in words."""
    ontology, cls = job.hints.ontology, example.instance.cls
    return ontology.label(cls, job.hints.language, any_language=False) or capital(ontology.display_name(cls))


def _tree(job: Job, examples: Mapping[Term, Example]) -> Iterator[tuple[Example, int]]:
    """Each example once, with its level, under the nearest class above it that has one too."""
    above = job.hints.taxonomy.ancestors
    below: dict[Term | None, list[Term]] = {}
    for cls in sorted(examples, key=lambda cls: (_heading(job, examples[cls]).casefold(), cls), reverse=True):
        parent = next((kind for kind in above(cls) if kind in examples and cls not in above(kind)), None)
        below.setdefault(parent, []).append(cls)
    waiting = [(cls, 0) for cls in below.get(None, ())]
    while waiting:
        cls, level = waiting.pop()
        yield examples[cls], level
        waiting += [(child, level + 1) for child in below.get(cls, ())]


def _introduction(found: ExampleSet) -> str:
    sizes = [len(example.instance.triples) for example in found.examples]
    usual = f", with a median of {median(sizes):g} triples" if len(sizes) > 1 else ""
    contract = "the shapes" if found.job.schema.published else "the ontology"
    verdict = "Not everything could be checked." if found.unchecked else f"Each conforms to {contract} on its own."
    reasons = "".join(f"<li>{_html(capital(with_full_stop(reason)))}</li>" for reason in found.unchecked)
    unchecked = f"<details><summary>What was not checked</summary><ul>{reasons}</ul></details>" if reasons else ""
    said = f"{counted(len(sizes), 'example')}{usual}. {verdict if sizes else ''} All names and values are made up."
    has_given = any(box.kind == "given" for example in found.examples for box in example.diagram.boxes)
    given = '<span class="key given">defined by the input</span>'
    key = '<span class="key focus">the instance</span><span class="key">other nodes</span>'
    return f'<p>{_html(said)}</p>{unchecked}<p class="keys">{key}{given if has_given else ""}</p>'


def _left_out(job: Job, omissions: list[MissingExample]) -> Iterator[str]:
    if omissions:
        yield f"<aside><h2>No example of {counted(len(omissions), 'class', 'classes')}</h2><ul>"
        for omission in omissions:
            axioms = "".join(f"<li><code>{_html(axiom)}</code></li>" for axiom in omission.axioms)
            name = _html(job.prefixes.shorten(omission.cls))
            yield f"<li><code>{name}</code> {_html(with_full_stop(omission.reason))}<ul>{axioms}</ul></li>"
        yield "</ul></aside>"


def _section(job: Job, example: Example, examples: Mapping[Term, Example]) -> str:
    cls, ontology, short = example.instance.cls, job.hints.ontology, job.prefixes.shorten

    def link(other: Term) -> str:
        name = f"<code>{_html(short(other))}</code>"
        return f'<a href="#{_anchor(examples[other])}">{name}</a>' if other in examples else name

    parents = [kind for kind in job.hints.taxonomy.parents.get(cls, ()) if is_iri(kind) and not is_built_in(kind)]
    types = [o for s, p, o in example.instance.triples if (s, p) == (example.instance.focus, RDF.type)]
    about = [f'<code title="{_html(example.iri)}">{_html(example.name)}</code>']
    about += [f"a kind of {', '.join(map(link, parents))}"] if parents else []
    about += [f"shown by its subclass {link(types[0])}"] if cls not in types else []
    definition = ontology.definition(cls, job.hints.language)
    diagram = svg_element(example.diagram) if example.svg else '<p class="quiet">This example is too large to draw.</p>'
    heading = _heading(job, example)
    return "\n".join(
        [
            f'<section id="{_anchor(example)}" data-names="{_html(f"{heading} {example.name}".lower())}">',
            f'<h2><a href="#{_anchor(example)}" dir="auto">{_html(heading)}</a>'
            f"<small>{counted(len(example.instance.triples), 'triple')}</small></h2>",
            f'<p class="lineage">{" · ".join(about)}</p>',
            *([f'<p class="definition" dir="auto">{_html(definition)}</p>'] if definition else []),
            f'<figure tabindex="0">{diagram}</figure>',
            f'<div class="detail"><div>{_facts(job, example)}</div>{_sources(example)}</div>',
            "</section>",
        ]
    )


def _facts(job: Job, example: Example) -> str:
    def item(fact: ShownProperty) -> str:
        predicate = fact.step.predicate
        short = job.prefixes.shorten(predicate) if job.prefixes.split(predicate) else local_name(predicate)
        name = f"<code>{'← ' if fact.step.inverse else ''}{_html(short)}</code>"
        label = opaque_label(job.hints.ontology, job.hints.language, predicate)
        said = "".join(wrapped(fact.definition, _LONGEST_DEFINITION, 1)) if fact.is_own else ""
        meaning = f'<p dir="auto">{_html(said)}</p>' if said else ""
        return f"<li>{name} {_html(label)} <span>{_html(fact.why)}</span>{meaning}</li>"

    parts, instance = [], example.instance
    for is_own, title in ((True, "What sets it apart"), (False, "What it shares with other classes")):
        items = [item(fact) for fact in instance.facts if fact.is_own == is_own]
        parts += [f"<h3>{title}</h3><ul>{''.join(items)}</ul>"] if items else []
    if not parts:
        parts.append('<p class="quiet">No property was found to show for this class.</p>')
    warnings = "".join(f"<li>{_html(warning)}</li>" for warning in instance.warnings)
    return "".join(parts) + (f"<h3>Warnings</h3><ul>{warnings}</ul>" if warnings else "")


def _sources(example: Example) -> str:
    """Tabs that need no script: each is a radio button, and the checked one shows the text after it."""
    texts = [("Turtle", "ttl", _highlighted(example.turtle)), ("JSON-LD", "jsonld", _highlighted(example.jsonld))]
    texts += [("Mermaid", "mmd", escape(example.mermaid, quote=False))] if example.mermaid else []
    tabs = "".join(
        f'<label><input type="radio" name="{_anchor(example)}"{" checked" if ending == "ttl" else ""}>{name}</label>'
        f'<pre tabindex="0">{shown}</pre>'
        for name, ending, shown in texts
    )
    endings = [ending for _, ending, _ in texts] + (["svg"] if example.svg else [])
    links = "".join(f'<a href="{quote(example.stem)}.{ending}">.{ending}</a>' for ending in endings)
    return (
        f'<div class="sources">{tabs}<span class="files">{links}<button type="button" hidden>Copy</button></span></div>'
    )


def _highlighted(source: str) -> str:
    parts, end = [], 0
    for token in _TOKENS.finditer(source):
        parts.append(escape(source[end : token.start()], quote=False))
        is_key = source.startswith(":", token.end())
        parts.append(f'<span class="{"name" if is_key else token.lastgroup}">{escape(token[0], quote=False)}</span>')
        end = token.end()
    return "".join(parts) + escape(source[end:], quote=False)
