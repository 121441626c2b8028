"""Write a diagram as SVG. Its text is real text in a monospaced font, whose width is known without measuring it."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from ...errors import InputError
from ...text.english import counted
from .diagram import MOST_ARROWS, MOST_BOXES, Arrow, Box, Diagram, columns, wrapped
from .geometry import Dimensions, Line, Point, place

_FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace"
_COLUMN, _LINE = 7.3, 17  # of a font of 12 pixels
_LEAST_SCALE = 0.8  # to which a page may shrink a diagram before its text is hard to read
_PAD_X, _PAD_Y = 10, 6
_NAME_COLUMNS, _KEY_COLUMNS, _VALUE_COLUMNS, _VALUE_LINES = 46, 40, 28, 3
# For each CSS class, what it paints, and its colours in light and in dark.
_COLOURS = {
    "ground": ("fill", "#ffffff", "#1b1f21"),
    "head": ("fill", "#f0eeea", "#2b3135"),
    "focus-head": ("fill", "#14695f", "#5cc9b8"),
    "on-focus": ("fill", "#ffffff", "#0c201d"),
    "ink": ("fill", "#1e2426", "#e7eae9"),
    "quiet": ("fill", "#5e676a", "#a5b0b2"),
    "link-name": ("fill", "#14695f", "#6fd6c6"),
    "tip": ("fill", "#7c8588", "#8b979b"),
    "line": ("stroke", "#7c8588", "#8b979b"),
    "frame": ("stroke", "#bab6ad", "#566066"),
    "focus-frame": ("stroke", "#14695f", "#5cc9b8"),
}
# The light colours are attributes, which every renderer reads. These rules override them.
DARK_RULES = "".join(f"svg .{name}{{{paint}:{dark}}}" for name, (paint, _, dark) in _COLOURS.items())


class _Text(NamedTuple):
    said: str
    colour: str
    x: float  # from the left of its box
    y: float  # of its line, from the top
    is_bold: bool = False


class _Content(NamedTuple):
    size: Dimensions
    head: float  # the height of the part with the classes and the name
    texts: list[_Text]


def svg_file(diagram: Diagram) -> str:
    """A whole SVG document, which follows the reader's choice of light or dark."""
    return svg_element(diagram, f"<style>@media (prefers-color-scheme:dark){{{DARK_RULES}}}</style>") + "\n"


def svg_element(diagram: Diagram, style: str = "") -> str:
    """An svg element with no identifiers, so that a page can hold any number. Raises InputError if it is too large."""
    if diagram.is_too_large:
        size = f"{counted(len(diagram.boxes), 'node')} and {counted(len(diagram.arrows), 'link')}"
        raise InputError(f"{size} are too many to draw: a diagram holds {MOST_BOXES} nodes and {MOST_ARROWS} links.")
    contents, labels = [_content(box) for box in diagram.boxes], [_label(arrow) for arrow in diagram.arrows]
    links = [(arrow.start, arrow.end) for arrow in diagram.arrows]
    placed = place([content.size for content in contents], links, [_label_size(lines) for lines in labels])
    width, height = map(_number, placed.size)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
            f'style="min-width:{round(placed.size.width * _LEAST_SCALE)}px" role="img" '
            f'font-family="{_FONT}" font-size="12">',
            f"<title>{escape(diagram.title)}</title>{style}",
            f'<rect {_paint("ground")} width="{width}" height="{height}"/>',
            *(_arrow(placed.lines[at], lines) for at, lines in enumerate(labels)),
            *("".join(_box(box, contents[at], placed.boxes[at])) for at, box in enumerate(diagram.boxes)),
            "</svg>",
        ]
    )


def _content(box: Box) -> _Content:
    is_focus = box.kind == "focus"
    classes = [line for name in box.classes for line in wrapped(name, _NAME_COLUMNS, 2)]
    texts = [_Text(line, "on-focus" if is_focus else "ink", _PAD_X, 0, is_bold=True) for line in classes]
    texts += [
        _Text(line, "on-focus" if is_focus else "quiet", _PAD_X, 0) for line in wrapped(box.name, _NAME_COLUMNS, 3)
    ]
    texts = [text._replace(y=_PAD_Y + at * _LINE) for at, text in enumerate(texts)]
    head = bottom = len(texts) * _LINE + 2 * _PAD_Y
    rows = [(wrapped(name, _KEY_COLUMNS, 2), wrapped(value, _VALUE_COLUMNS, _VALUE_LINES)) for name, value in box.rows]
    indent = _PAD_X + (max((columns(line) for names, _ in rows for line in names), default=0) + 1.5) * _COLUMN
    for names, values in rows:
        texts += [_Text(line, "quiet", _PAD_X, bottom + _PAD_Y + at * _LINE) for at, line in enumerate(names)]
        texts += [_Text(line, "ink", indent, bottom + _PAD_Y + at * _LINE) for at, line in enumerate(values)]
        bottom += max(len(names), len(values)) * _LINE + 2
    width = max((text.x + columns(text.said) * _COLUMN for text in texts), default=3 * _PAD_X) + _PAD_X
    return _Content(Dimensions(width, bottom + (2 * _PAD_Y - 2 if rows else 0)), head, texts)


def _label(arrow: Arrow) -> list[str]:
    return [line for name in arrow.names for line in wrapped(name, _NAME_COLUMNS, 2)]


def _label_size(lines: list[str]) -> Dimensions:
    return Dimensions(max(map(columns, lines), default=0) * _COLUMN + 8, len(lines) * _LINE + 2)


def _box(box: Box, content: _Content, centre: Point) -> Iterator[str]:
    (width, height), prefix = content.size, "focus-" if box.kind == "focus" else ""
    outline = f'width="{_number(width)}" height="{_number(height)}" rx="7"'
    whole = "\n".join((*box.classes, box.name, *(f"{name} {value}" for name, value in box.rows)))
    yield f'<g class="box" transform="translate({_point(Point(centre.x - width / 2, centre.y - height / 2))})">'
    yield f"<title>{escape(whole)}</title><rect {_paint(f'{prefix}head')} {outline}/>"
    if box.rows:
        side, across = _number(height - content.head - 7), _number(width - 14)
        yield f'<path {_paint("ground")} d="M0 {content.head}v{side}q0 7 7 7h{across}q7 0 7-7v-{side}z"/>'
    dashes = ' stroke-dasharray="4 3"' if box.kind == "given" else ""
    yield f'<rect {_paint(f"{prefix}frame")} fill="none" {outline}{dashes}/>'
    yield from map(_text, content.texts)
    yield "</g>"


def _arrow(line: Line, label: list[str]) -> str:
    back, tip, (width, height) = line.curves[-1][2], line.tip, _label_size(label)
    dx, dy = (tip.y - back.y) / 2, (back.x - tip.x) / 2
    head = " ".join(map(_point, (tip, Point(back.x + dx, back.y + dy), Point(back.x - dx, back.y - dy))))
    curves = "".join(f"C{' '.join(map(_point, curve))}" for curve in line.curves)
    left, top = line.label.x - width / 2, line.label.y - height / 2
    texts = (
        _Text(said, "link-name", line.label.x - columns(said) * _COLUMN / 2, top + 1 + at * _LINE)
        for at, said in enumerate(label)
    )
    return (
        f'<g class="arrow"><path {_paint("line")} fill="none" stroke-width="1.2" d="M{_point(line.start)}{curves}"/>'
        f'<polygon {_paint("tip")} points="{head}"/><rect {_paint("ground")} x="{_number(left)}" y="{_number(top)}" '
        f'width="{_number(width)}" height="{_number(height)}" rx="4"/>{"".join(map(_text, texts))}</g>'
    )


def _text(text: _Text) -> str:
    weight = ' font-weight="bold"' if text.is_bold else ""
    position = f'x="{_number(text.x)}" y="{_number(text.y + 12.5)}"'
    return f"<text {_paint(text.colour)} {position}{weight}>{escape(text.said, quote=False)}</text>"


def _paint(name: str) -> str:
    attribute, light, _ = _COLOURS[name]
    return f'class="{name}" {attribute}="{light}"'


def _point(point: Point) -> str:
    return f"{_number(point.x)},{_number(point.y)}"


def _number(value: float) -> str:
    return f"{value:.1f}".removesuffix(".0")
