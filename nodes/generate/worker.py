"""A worker with a model: one structured call fills a batch's values, and an agent with tools does the rest."""

from collections.abc import Iterator, Sequence

from ...core.budget import estimate_tokens
from ...core.generation.agents.agent_context import AgentContext
from ...core.generation.agents.form import Form
from ...core.generation.agents.open_fields import fields_of
from ...core.generation.agents.vocabulary_text import Vocabulary
from ...core.generation.agents.working_copy import WorkingCopy
from ...core.generation.default_roles import Task, solve
from ...core.generation.draft import Draft, graph_of
from ...core.generation.job import Job
from ...core.ontology import Ontology
from ...core.rdf.graph import Graph, to_lines
from ...core.rdf.terms import Term, is_literal, literal
from ...core.rdf.vocabulary import RDF
from ...prompts import blocks, prompt
from ...state.generate import Assignment
from ...state.settings import Settings
from ..agent.conversation import Agent
from ..model_session import Message, ModelSession
from .agent_setup import WHOLE_VOCABULARY_TOKENS, conversation_of, guesses, scenario

_FILL_ATTEMPTS = 2
_NODES_A_CALL, _NODES_A_CONVERSATION = 24, 12
_TOKENS_A_VALUE = 60
_LONGEST_REPLY = 8000
_SLICE_TOKENS = 5000
_NEIGHBOURS = 40


class ModelWorker:
    def __init__(
        self, agent: Agent, session: ModelSession, job: Job, assignment: Assignment, settings: Settings
    ) -> None:
        self.session, self.job, self.assignment, self.settings = session, job, assignment, settings
        self.agent = agent
        self.mode, self.fallback = settings.worker.mode, settings.worker.fallback
        self.patch: dict[Term, str] = {}
        self.reports: list[str] = []

    @property
    def draft(self) -> Draft:
        return {**self.assignment["draft"], **self.patch}

    def view(self) -> Graph:
        """Nodes that no worker has described yet appear as the solver would describe them."""
        return graph_of({**self.job.described, **self.draft}, self.job.layout.working.nodes)

    def work(self, tasks: Sequence[Task]) -> Draft:
        units, revision = self.job.layout.units, self.assignment["revision"]
        revised = [
            node for node in revision.get("nodes", ()) if self.job.unit_of(node) in {task.unit for task in tasks}
        ]
        fresh = [n for task in tasks for n in units.get(task.unit, ()) if n not in self.assignment["draft"]]
        for nodes, goal in ((fresh, ""), (revised, revision.get("reason", ""))):
            if nodes and (self.mode == "tools" or (goal and self.mode == "auto")):
                self.use_tools(
                    nodes,
                    goal
                    or "These values are the solver's stand-ins. Replace them with real ones that tell the scenario.",
                )
            elif nodes:
                self.fill(nodes, goal)
        # An agent has one round to mend a violation. After that the solver takes over.
        by_agent = [t for t in tasks if t.violations and self.mode != "fill" and (t.attempt < 2 or not self.fallback)]
        if violations := [violation for task in by_agent for violation in task.violations]:
            found = dict.fromkeys(f"{self.job.prefixes.shorten(v.focus)}: {v.problem}. {v.message}" for v in violations)
            owners = [v.focus for v in violations if not is_literal(v.focus)] or [
                n for t in by_agent for n in units[t.unit]
            ]
            self.use_tools(list(dict.fromkeys(owners)), "\n".join(["Mend these violations:", *list(found)[:20]]))
        for task in tasks if self.fallback else ():
            if task.violations and task not in by_agent:
                self.patch |= solve(self.job, task, self.draft)
        return {**{node: self.job.described[node] for node in fresh if self.fallback}, **self.patch}

    def _sections(self) -> dict[str, str]:
        return {
            "scenario": scenario(self.job, self.assignment["commission"]),
            "instructions": self.assignment["instructions"],
        }

    def fill(self, nodes: Sequence[Term], feedback: str) -> None:
        form = Form(self.job, self.view(), nodes, relabel=bool(feedback))
        asked = sum(map(len, form.open.values()))
        for _ in range(_FILL_ATTEMPTS):
            for keys in list(self._portions(form, list(form.open), feedback)):
                reply = self.session.ask(
                    self._form_prompt(form, keys, feedback), self._reply_size(form, keys), schema=form.schema(keys)
                )
                if reply is None:
                    break
                form.take(reply["value"] or {})
            else:
                continue
            break
        unfilled = {form.nodes[key] for key in form.open}
        self.patch |= {node: text for node, text in form.patch().items() if self.fallback or node not in unfilled}
        self.session.entry["authored"] += to_lines(form.authored)
        left = sum(map(len, form.open.values()))
        self.reports.append(f"wrote {asked - left} of {asked} values for {len(nodes)} nodes")

    def _form_prompt(self, form: Form, keys: Sequence[str], feedback: str) -> list[Message]:
        whole = self.settings.worker.ontology == "whole"
        ontology = Vocabulary(self.job).whole(min(WHOLE_VOCABULARY_TOKENS, self.session.room(0) // 3)) if whole else ""
        sections = {"vocabulary": ontology, "definitions": form.definitions(keys), "reviewer_feedback": feedback}
        task = blocks(**self._sections(), **sections, other_nodes=form.targets(keys), nodes=form.text(keys))
        return [{"role": "system", "content": prompt("generate/fill")}, {"role": "user", "content": task}]

    def _reply_size(self, form: Form, keys: Sequence[str]) -> int:
        return 100 + _TOKENS_A_VALUE * sum(field.most for key in keys for field in form.open[key].values())

    def _portions(self, form: Form, keys: list[str], feedback: str) -> Iterator[list[str]]:
        """Halve a batch until its prompt and its reply fit the model."""
        length = self._reply_size(form, keys)
        if len(keys) > 1 and (
            len(keys) > _NODES_A_CALL
            or length > _LONGEST_REPLY
            or self.session.size(self._form_prompt(form, keys, feedback), schema=form.schema(keys))
            > self.session.room(length)
        ):
            yield from self._portions(form, keys[: len(keys) // 2], feedback)
            yield from self._portions(form, keys[len(keys) // 2 :], feedback)
        elif keys:
            yield keys

    def use_tools(self, nodes: Sequence[Term], goal: str) -> None:
        own = list(nodes[:_NODES_A_CONVERSATION])
        copy = WorkingCopy(self.job, self.view(), own, scope=f"w{self.assignment['step']}-{len(self.reports)}")
        context = AgentContext(memory={**self.assignment["memory"], **self.session.entry["memory"]})

        def done() -> bool:
            """A report of success counts only when the data agrees."""
            blocked = (context.progress or "").startswith("BLOCKED")
            return blocked or (context.progress is not None and not copy.validate().violations and not copy.dangling())

        given = (self.session, copy, context, self.assignment["commission"], self.settings)
        conversation = conversation_of(*given, part="work", done=done, turns=self.settings.worker.max_turns)
        room = conversation.spare_room()
        while (
            estimate_tokens(blocks(**(sections := self._copy_sections(copy, own, goal)))) > room * 2 // 3
            and len(own) > 1
        ):
            del own[len(own) // 2 :]
        room -= estimate_tokens(blocks(**sections))
        vocabulary = Vocabulary(self.job)
        whole = self.settings.worker.ontology == "whole"
        shown = (
            vocabulary.whole(min(room, WHOLE_VOCABULARY_TOKENS))
            if whole
            else vocabulary.slice(own, min(room, _SLICE_TOKENS))
        )
        task = blocks(vocabulary=f"{vocabulary.summary()}\n{shown}", **sections)
        conversation.run(self.agent, task)
        undone = copy.undo_harm() if self.fallback else []
        if copy.changed():
            self.patch |= {
                **{
                    node: self.job.described[node]
                    for node in own
                    if node in self.job.described and node not in self.draft
                },
                **copy.patch(),
            }
        self.session.entry["authored"] += to_lines(copy.authored())
        said = f"; it reports {context.progress.rstrip('.')}" if context.progress else ""
        self.reports.append(
            f"changed {len(copy.changed())} nodes{said}" + "".join(f"; taken back: {p}" for p in undone[:3])
        )
        if len(own) < len(nodes):
            self.use_tools(nodes[len(own) :], goal)

    def _copy_sections(self, copy: WorkingCopy, own: Sequence[Term], goal: str) -> dict[str, str]:
        job, data, draft = self.job, copy.data, self.draft
        things = job.things
        near = [o for node in own for p, objects in data.about(node).items() if p != RDF.type for o in objects]
        near += [s for node in own for p in data.all_predicates() for s in data.subjects(p, node)]

        def introduced(node: Term) -> str:
            # Another worker is about to replace a stand-in's label, so it must not be copied.
            written = literal(name) if node in draft and (name := Ontology(data).label(node)) else None
            label = written or (f'"{things[node].label}"' if node in things else "")
            return f"{copy.shown(node)} a {', '.join(map(copy.shown, data.objects(node, RDF.type)))} {label}".strip()

        others = [node for node in dict.fromkeys((*near, *things)) if node not in own and data.about(node)]
        return self._sections() | {
            "other_nodes": "\n".join(map(introduced, others[:_NEIGHBOURS])),
            "your_nodes": copy.turtle(own),
            "limits": _limits(copy, own),
            "guessed_links": guesses(copy, self.session),
            "from_the_plan": "\n".join(
                f'{copy.shown(n)} is "{things[n].label}". {things[n].note}' for n in own if n in things
            ),
            "task": goal,
        }


def _limits(copy: WorkingCopy, nodes: Sequence[Term]) -> str:
    """Patterns and bounds, which the vocabulary does not show and which would cost a turn to find out."""
    lines = (
        f"{copy.shown(copy.job.layout.working.nodes[node].unit)} {copy.shown(field.predicate)}: {', '.join(limits)}"
        for node in nodes
        if node in copy.job.layout.working.nodes
        for field in fields_of(copy.job, node, {p: list(values) for p, values in copy.data.about(node).items()})
        if (limits := field.limits())
    )
    return "\n".join(dict.fromkeys(lines))
