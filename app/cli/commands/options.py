"""Options that several commands share."""

from typing import Annotated, Literal

from typer import Argument, Option

Offline = Annotated[bool, Option("--offline", help="Do not use the network. Imports come from files and the cache.")]
Shapes = Annotated[
    list[str] | None, Option("--shapes", metavar="FILE", help="SHACL shapes, which are then the contract. Repeatable.")
]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print nothing unless something is wrong.")]
WebUi = Annotated[bool, Option("--web-ui", help="Show the run in the dashboard, which stays up until Ctrl-C.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Model = Annotated[str | None, Option(metavar="M", help="A model as provider:name, such as ollama:qwen3:8b.")]
MaxCalls = Annotated[int | None, Option(min=0, metavar="N", help="The most model calls to make.")]
MaxTokens = Annotated[int | None, Option(min=0, metavar="N", help="The most tokens to spend.")]
MaxDollars = Annotated[float | None, Option(min=0, max=1e9, metavar="X", help="The most to spend.")]
Reasoner = Literal["none", "rdfs", "owl"]
Reasoning = Annotated[Reasoner, Option(case_sensitive=False, help="How much to infer. Only owl checks consistency.")]
Ontologies = Annotated[list[str] | None, Argument(metavar="ONTOLOGY", help="Files or URLs.")]
RunName = Annotated[str, Argument(metavar="RUN", help="Its name, the start of its name, or 'last'.")]
Seed = Annotated[int, Option(metavar="N", help="The same input and seed give the same bytes.")]
Pinned = Annotated[list[str] | None, Option("--prefix", metavar="NAME=IRI", help="Declare a prefix for the endpoint.")]
UpdateEndpoint = Annotated[str | None, Option(metavar="URL", help="Where updates go, if not to the endpoint.")]
OUTPUT_HELP = "The extension decides the syntax. - is standard output."
