"""Points, lines and areas around a position, in GeoSPARQL's serialisations."""

import json
import random
import re
from collections.abc import Iterable, Sequence

from ...rdf.terms import Term
from ...rdf.vocabulary import GEO
from .datatype_choice import targets
from .lexical_forms import fit
from .locales import Town
from .rules import rules_for
from .value_spec import ValueSpec

_AXES = ("latitude", "longitude")
_AREA = re.compile(
    r"\b(?:bbox|box|polygon|area|boundary|extent|footprint|envelope|region|zone|parcel|outline|surface)\b"
)
_LINE = re.compile(r"\b(?:line|linear|linestring|curve|route|path|track|road|river|tunnel|segment)\b")
_POINT = re.compile(r"\b(?:point|centroid|centre|center|position)\b")
_SMALL = re.compile(r"\b(?:building|footprint|parcel|site|room|surface)\b")
_INNER = re.compile(r"\b(?:minimum|inner)\b")


def position_near(towns: Iterable[Town], specs: Sequence[ValueSpec], rng: random.Random) -> dict[str, str]:
    """A position in the first town whose coordinates the node's latitude and longitude allow, or else in the first."""
    limited = [spec for spec in specs if spec.low or spec.high or spec.patterns]
    axes = [
        (axis, spec)
        for spec in limited
        for axis in _AXES
        if any(f"{{position.{axis}}}" in r.say for r in rules_for(spec))
    ]
    first = {}
    for town in towns:
        position = {axis: f"{town[axis] + rng.uniform(-0.015, 0.015):.5f}" for axis in _AXES}
        if all(fit(position[axis], spec, targets(spec)[0]) for axis, spec in axes):
            return position
        first = first or position
    return first


def geometry(like: Term, names: tuple[str, ...], longitude: float, latitude: float) -> str:
    """`names` are the property's and then the class's: the first that suggests a shape decides.

    The position decides the rest, so that every serialisation of a node's geometry has the same points.
    """
    shapes = (("Point", _POINT), ("Polygon", _AREA), ("LineString", _LINE))
    shape = next((shape for name in names for shape, words in shapes if words.search(name.lower())), "Point")
    rng, said = random.Random(f"{longitude} {latitude}"), " ".join(names).lower()
    reach = rng.uniform(0.005, 0.04) / (40 if _SMALL.search(said) else 1) / (2 if _INNER.search(said) else 1)
    offsets = {
        "Point": [(0, 0)],
        "LineString": [(0, 0), (0.5, rng.uniform(-0.5, 0.5)), (1, rng.uniform(-1, 1))],
        "Polygon": [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)],
    }[shape]
    points = [(round(longitude + east * reach, 5), round(latitude + north * reach, 5)) for east, north in offsets]
    if like == GEO.geoJSONLiteral:
        coordinates = {"Point": points[0], "LineString": points, "Polygon": [points]}[shape]
        return json.dumps({"type": shape, "coordinates": coordinates})
    if like == GEO.gmlLiteral:
        tag = "pos" if shape == "Point" else "posList"
        inside = f"<gml:{tag}>{' '.join(f'{x} {y}' for x, y in points)}</gml:{tag}>"
        if shape == "Polygon":
            inside = f"<gml:exterior><gml:LinearRing>{inside}</gml:LinearRing></gml:exterior>"
        attributes = 'xmlns:gml="http://www.opengis.net/gml/3.2" srsName="http://www.opengis.net/def/crs/OGC/1.3/CRS84"'
        return f"<gml:{shape} {attributes}>{inside}</gml:{shape}>"
    if like == GEO.kmlLiteral:
        inside = f"<coordinates>{' '.join(f'{x},{y}' for x, y in points)}</coordinates>"
        if shape == "Polygon":
            inside = f"<outerBoundaryIs><LinearRing>{inside}</LinearRing></outerBoundaryIs>"
        return f'<{shape} xmlns="http://www.opengis.net/kml/2.2">{inside}</{shape}>'
    listed = ", ".join(f"{x} {y}" for x, y in points)
    return f"POLYGON(({listed}))" if shape == "Polygon" else f"{shape.upper()}({listed})"
