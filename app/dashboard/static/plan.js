// A run's plan as a form, with a picture of it. Edits outlast a change of tab and a reload.

import { get, ofRun } from "./api.js";
import { fill, h } from "./dom.js";
import { COLOURS, network } from "./network.js";
import { button, card, field, table } from "./parts.js";

function picture(plan) {
  const groups = [];
  const drawing = network({ colourOf: (group) => Math.min(groups.indexOf(group), COLOURS) });
  const hint = h("p.quiet", "The plan's things and links are drawn here. It has none yet.");
  let drawings = 0;
  async function draw() {
    const turn = ++drawings;
    const things = plan.things.map(({ id, label, class: cls }) => ({
      term: id,
      label: label || id,
      name: cls,
      group: cls,
    }));
    const ids = things.map((thing) => thing.term);
    const outside = new Set(plan.links.map((link) => link.object).filter((name) => name && !ids.includes(name)));
    const nodes = [...things, ...[...outside].map((name) => ({ term: name, label: name, name, group: "" }))];
    const edges = plan.links.map((link) => ({ source: link.subject, label: link.property, target: link.object }));
    groups.push(...new Set(nodes.map((node) => node.group).filter((group) => !groups.includes(group))));
    hint.hidden = nodes.length > 0;
    // Without the picture, the form still works.
    const placed = await drawing.place({ nodes, edges }).catch(() => null);
    if (!placed || turn !== drawings) return;
    drawing.show(placed, edges);
    drawing.fit();
  }
  return { element: h("section.card.map", { "aria-label": "Preview" }, drawing.element, hint), draw };
}

/** Gives the element, and `edited()`, which is the plan if it was changed. `draft` keeps what has not been sent. */
export function planForm(run, draft) {
  const written = JSON.stringify(run.interrupt.plan);
  const plan = draft.get("plan") ?? JSON.parse(written);
  const [things, links, counts, state] = [h(""), h(""), h(""), h(".row", { role: "status" })];
  const lists = Object.fromEntries(
    ["classes", "properties"].map((name) => [name, h("datalist", { id: `plan-${name}` })]),
  );
  const suggest = (name, values) =>
    fill(
      lists[name],
      values.map((value) => h("option", value)),
    );
  const preview = picture(plan);
  const isEdited = () => JSON.stringify(plan) !== written;
  const labelOf = (id) => plan.things.find((thing) => thing.id === id)?.label || id;

  function changed() {
    draft.set("plan", isEdited() ? plan : null);
    fill(
      state,
      isEdited() && [h("span.quiet", "You have edited the plan."), button("Undo my edits", undo, { class: "link" })],
    );
  }

  function undo() {
    Object.assign(plan, JSON.parse(written));
    redraw();
  }

  function control(record, key, label, { tag = "input", read = String, write = String, ...attributes } = {}, options) {
    const element = h(tag, { "aria-label": label, disabled: !run.served, ...attributes }, options);
    element.value = write(record[key] ?? "");
    element.addEventListener("input", () => {
      record[key] = read(element.value);
      changed();
    });
    if (record !== plan && key !== "note") element.addEventListener("change", preview.draw);
    return element;
  }

  /** An end of a link: a thing of the plan, or the individual of the ontology that it has. */
  function end(link, key, label) {
    const ids = [...new Set([...plan.things.map((thing) => thing.id), link[key]])];
    return control(
      link,
      key,
      label,
      { tag: "select" },
      ids.map((id) => h("option", { value: id }, labelOf(id))),
    );
  }

  function rows(holder, name, columns, cells, blank) {
    const key = name.toLowerCase();
    const one = key.slice(0, -1);
    function remove(record) {
      plan[key] = plan[key].filter((other) => other !== record);
      if (key === "things") plan.links = plan.links.filter((link) => ![link.subject, link.object].includes(record.id));
      redraw();
      holder.lastChild.focus();
    }
    function add() {
      plan[key].push(blank());
      redraw();
      holder.querySelector("tbody tr:last-child :is(input, select)").focus();
    }
    const row = (record, at) => [
      ...cells(record, `${one} ${at + 1}`),
      run.served && button("×", () => remove(record), { class: "plain", "aria-label": `Remove ${one} ${at + 1}` }),
    ];
    const mayAdd = run.served && (key !== "links" || plan.things.length > 0);
    fill(
      holder,
      plan[key].length > 0 && table(name, [...columns, ""], plan[key].map(row)),
      mayAdd && button(`Add a ${one}`, add, { class: "link" }),
    );
  }

  function freeId() {
    let at = plan.things.length + 1;
    while (plan.things.some((thing) => thing.id === `thing-${at}`)) at++;
    return `thing-${at}`;
  }

  function renamed(thing) {
    for (const option of links.querySelectorAll("option"))
      if (option.value === thing.id) option.text = labelOf(thing.id);
  }

  const cls = (record, place) => control(record, "class", `Class of ${place}`, { list: "plan-classes" });
  const thingCells = (thing, place) => [
    h("code.quiet", thing.id),
    control(thing, "label", `Label of ${place}`, { onchange: () => renamed(thing) }),
    cls(thing, place),
    control(thing, "note", `Note on ${place}`),
  ];
  const linkCells = (link, place) => [
    end(link, "subject", `Start of ${place}`),
    control(link, "property", `Property of ${place}`, { list: "plan-properties" }),
    end(link, "object", `End of ${place}`),
  ];
  const countCells = (count, place) => [
    cls(count, place),
    control(count, "count", `Number of ${place}`, { type: "number", min: 1, read: Number }),
  ];
  const story = h(".stack");

  function redraw() {
    const lines = { read: (text) => text.split("\n").filter(Boolean), write: (all) => all.join("\n") };
    fill(
      story,
      field("Story", control(plan, "story", "Story", { tag: "textarea", rows: 3 })),
      field(
        "Names, places and dates to use",
        control(plan, "cast", null, { tag: "textarea", rows: 2, ...lines }),
        "One on each line.",
      ),
      field("Languages", control(plan, "language", null, { placeholder: "en, nl" })),
    );
    rows(things, "Things", ["Id", "Label", "Class", "Note"], thingCells, () => ({
      id: freeId(),
      class: "",
      label: "",
      note: "",
    }));
    rows(links, "Links", ["From", "By", "To"], linkCells, () => ({
      subject: plan.things[0].id,
      property: "",
      object: plan.things.at(-1).id,
    }));
    rows(counts, "Counts", ["Class", "Instances"], countCells, () => ({ class: "", count: 1 }));
    changed();
    // By then the picture's frame has its size.
    requestAnimationFrame(preview.draw);
  }

  redraw();
  get(ofRun(run, "terms")).then(
    (terms) => Object.entries(terms).forEach((entry) => suggest(...entry)),
    () => {},
  );
  return {
    element: h(
      ".stack.plan",
      h(".pair", card("The plan", story), preview.element),
      card("Things", things),
      h(".pair", card("Links", links), card("Counts", counts)),
      Object.values(lists),
    ),
    state,
    edited: () => (isEdited() ? plan : null),
  };
}
