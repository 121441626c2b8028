// The review queue of the operator's store. A decision here is written at once.

import { get, post } from "./api.js";
import { fill, focusOnArrival, h, speak } from "./dom.js";
import { empty, form, loading, paged, pill } from "./parts.js";
import { proposal } from "./proposal.js";

function controls(item) {
  const holder = h("", { tabindex: -1 });
  const settled = () => fill(holder, item.status === "approved" ? pill("Accepted", "good") : pill("Rejected", "bad"));
  async function decide(decision) {
    const decided = post(`dashboard/queue/${item.id}`, { decision }).then((reply) => Object.assign(item, reply));
    await focusOnArrival(decided.then(settled));
    speak(holder.textContent);
  }
  const buttons = h(
    ".row",
    h("button.accept", { value: "approved" }, "Accept"),
    h("button.reject", { value: "rejected" }, "Reject"),
  );
  return item.status === "pending" ? fill(holder, form(".stack", decide, buttons)) : settled();
}

export function storePage(name) {
  async function load() {
    const items = await get("dashboard/queue");
    if (!items.length)
      return empty(
        "Nothing waits for a decision",
        "Proposed mappings, and what integrate --store is unsure of, appear here.",
      );
    return paged(items, 20, (some) =>
      h(
        "ul.stack",
        some.map((item) => proposal(item, controls(item))),
      ),
    );
  }
  const header = h(
    "header",
    h("h1", "Review queue"),
    h("p.quiet", `What waits in ${name ?? "the store"}. Each decision is written at once, and is final.`),
  );
  return h(".page", header, loading(load));
}
