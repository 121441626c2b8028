// The data as Turtle, a page at a time. Each node is a link to its place in the graph.

import { get, ofRun } from "./api.js";
import { fill, h, refill, speak } from "./dom.js";
import { form, pager, problem } from "./parts.js";
import { number, placeOf } from "./words.js";

export function turtleView({ run }) {
  const [text, pages] = [h("pre.turtle", { tabindex: 0, role: "group", "aria-label": "Turtle" }), h("")];
  const words = h("input", { type: "search", placeholder: "Find in the text", "aria-label": "Find in the text" });
  // Requests are numbered, so that a late page does not replace one that was asked for after it.
  let [hit, turns, shown, scrolled] = [0, 0, 0, 0];

  function piece({ text, term }, at) {
    if (term) return h(at ? "a" : "a.subject", { href: placeOf(run, "graph", term), title: "Show in the graph" }, text);
    const kind = { '"': "string", "<": "address", "@": "address" }[text[0]];
    return kind ? h(`span.${kind}`, text) : text;
  }

  async function show(query) {
    const asked = ++turns;
    const page = await get(ofRun(run, "turtle", query));
    if (asked < shown) return;
    shown = asked;
    const line = (pieces, at) =>
      h(
        page.first + at === page.hit ? "span.code.hit" : "span.code",
        { "data-line": page.first + at },
        pieces.map(piece),
        "\n",
      );
    fill(text, page.lines.map(line));
    const caption = `Lines ${number(page.first)}–${number(page.first + page.lines.length - 1)} of ${number(page.total)}`;
    refill(
      pages,
      pager(page.page, page.pages, caption, (to) => turn({ page: to })),
    );
    hit = page.hit ?? 0;
    text.scrollTop = (text.querySelector(".hit")?.offsetTop ?? 0) - 80;
    if (hit) speak(`Line ${hit}: ${text.querySelector(".hit").textContent}`);
  }
  const turn = (query) => show(query).catch((error) => fill(pages, problem(error)));

  function open(term) {
    if (term || !turns) turn(term ? { term } : {});
    else text.scrollTop = scrolled;
  }
  text.addEventListener("scroll", () => (scrolled = text.scrollTop));
  const finder = form("", () => show({ find: words.value, after: hit }), words);
  return { element: h(".card.stack", h(".spread", finder, pages), text), open };
}
