// What examples, counterexamples or diff made: a list, and beside it the files of one entry.

import { ofRun } from "./api.js";
import { h, refill } from "./dom.js";
import { forThePage } from "./flags.js";
import { block, bullets, button, card, folded, latest, paged } from "./parts.js";
import { number } from "./words.js";

/** Text in backticks is code, as in Markdown. */
const withCode = (text) => text.split(/(`+) ?(.+?) ?\1(?!`)/).map((part, at) => [part, null, h("code", part)][at % 3]);

export function resultsView({ run }) {
  const { summary, unchecked, notes, entries } = run.output.report;
  const groups = Map.groupBy(entries, (entry) => entry.group);
  const [choices, list, detail] = [h(".switch"), h(""), h("section.card", { "aria-label": "Entry" })];
  let chosen;

  async function file(name, at, all) {
    const address = ofRun(run, "file", { name });
    if (name.endsWith(".svg")) {
      const image = h("img.diagram", { src: address, alt: "The example as a diagram. Its Turtle follows." });
      return h("a", { href: address, target: "_blank", title: "Open at full size" }, image);
    }
    const reply = await fetch(address);
    if (!reply.ok) throw new Error(`${name} cannot be shown.`);
    const text = block(await reply.text());
    return name.endsWith(".ttl") || all.length === 1 ? [h("h3", name), text] : folded(name, text);
  }

  const describe = latest(detail, async ({ title, details, files }) => [
    h("h2", withCode(title)),
    details.map((line) => h("p", withCode(line))),
    await Promise.all(files.map(file)),
  ]);

  function item(entry) {
    const element = button(withCode(entry.title), choose, { "aria-current": entry === chosen && "true" });
    function choose() {
      list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      element.ariaCurrent = "true";
      describe((chosen = entry));
    }
    return h("li", element);
  }

  function show(group) {
    const choice = ([name, all]) =>
      button([name, h("small", ` ${number(all.length)}`)], () => show(name), {
        "aria-pressed": `${name === group}`,
        "data-key": name,
      });
    describe((chosen = groups.get(group)[0]));
    refill(choices, [...groups].map(choice));
    refill(
      list,
      paged(
        groups.get(group),
        50,
        (some) => h("ul.entries", some.map(item)),
        (entry) => entry.title,
      ),
    );
  }

  if (entries.length) show(entries[0].group);
  const element = h(
    ".stack",
    h(".spread", h("p", summary), groups.size > 1 && choices),
    unchecked.length > 0 &&
      h(".card", folded(`Not checked: ${number(unchecked.length)}`, paged(unchecked.map(forThePage), 25, bullets))),
    entries.length > 0 && h(".listing", h("nav.card", { "aria-label": "Entries" }, list), detail),
    notes.length > 0 && card("Notes", paged(notes.map(forThePage), 25, bullets)),
  );
  return { element, open() {} };
}
