"""Points, lines and areas around a position, in GeoSPARQL's serialisations."""

import json
import random
import re

from ...rdf.terms import Term
from ...rdf.vocabulary import GEO

_AREA = re.compile(r"\b(?:bbox|box|polygon|area|boundary|extent|footprint|envelope|region|zone|parcel|outline)\b")
_LINE = re.compile(r"\b(?:line|linear|linestring|route|path|track|road|river|tunnel|segment)\b")
_POINT = re.compile(r"\b(?:point|centroid|centre|center|position)\b")


def geometry(like: Term, names: tuple[str, ...], longitude: float, latitude: float, rng: random.Random) -> str:
    """`names` are the property's and then the class's: the first that suggests a shape decides."""
    shapes = (("Point", _POINT), ("Polygon", _AREA), ("LineString", _LINE))
    shape = next((shape for name in names for shape, words in shapes if words.search(name.lower())), "Point")
    reach = rng.uniform(0.005, 0.04)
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
