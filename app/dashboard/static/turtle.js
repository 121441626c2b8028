// The data as Turtle, a page at a time.

import { get } from "./api.js";
import { fill, h, refill, speak } from "./dom.js";
import { form, pager, problem } from "./parts.js";
import { number } from "./words.js";

const TOKENS = /("(?:[^"\\]|\\.)*"|<[^\s>]*>|^@\w+|^[\w-]*:\S+)/;
const kindOf = (token) => ({ '"': "string", "<": "address", "@": "address" })[token[0]] ?? "subject";
const coloured = (line) => line.split(TOKENS).map((part, at) => (at % 2 ? h(`span.${kindOf(part)}`, part) : part));

export function turtleView({ run }) {
  const [text, pages] = [h("pre.turtle", { tabindex: 0, role: "group", "aria-label": "Turtle" }), h("")];
  const words = h("input", { type: "search", placeholder: "Find in the text", "aria-label": "Find in the text" });
  let hit = 0;

  async function show(query) {
    const page = await get(`dashboard/runs/${run.id}/turtle?${new URLSearchParams(query)}`);
    const line = (content, at) =>
      h(
        page.first + at === page.hit ? "span.code.hit" : "span.code",
        { "data-line": page.first + at },
        coloured(content),
        "\n",
      );
    fill(text, page.lines.map(line));
    const caption = `Lines ${number(page.first)}–${number(page.first + page.lines.length - 1)} of ${number(page.total)}`;
    refill(
      pages,
      pager(page.page, page.pages, caption, (to) => turn(to)),
    );
    hit = page.hit ?? 0;
    text.scrollTop = (text.querySelector(".hit")?.offsetTop ?? 0) - 80;
    if (hit) speak(`Line ${hit}: ${page.lines[hit - page.first]}`);
  }
  const turn = (page) => show({ page }).catch((error) => fill(pages, problem(error)));

  turn(0);
  return {
    element: h(
      ".card.stack",
      h(
        ".spread",
        form("", () => show({ find: words.value, after: hit }), words),
        pages,
      ),
      text,
    ),
  };
}
