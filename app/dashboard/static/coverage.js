// What generated data covers, what was left out, and what is wrong or underspecified.

import { h } from "./dom.js";
import { forThePage } from "./flags.js";
import { bullets, card, folded, paged, pill, table } from "./parts.js";
import { counted, number, percent, titled } from "./words.js";

const GAPS = {
  no_range: "Properties with no range",
  no_label: "Terms with no label",
  nothing_links_to: "Classes that nothing links to",
};
const terms = (names) =>
  paged(names, 60, (some) =>
    h(
      "ul.terms",
      some.map((name) => h("li", h("code", name))),
    ),
  );
const plain = (entry) => forThePage(typeof entry === "string" ? entry : Object.values(entry).join(": "));

function covered(name, { covered, total, missing }) {
  const figure = h(
    ".spread",
    h("strong.large", total ? percent(Math.floor((covered / total) * 100) / 100) : "–"),
    h("span.quiet", `${number(covered)} of ${number(total)}`),
  );
  const bar = h("progress", { value: covered, max: total || 1, "aria-label": `${name} covered` });
  return card(
    name,
    figure,
    bar,
    missing.length > 0 && folded(`${number(missing.length)} not in the data`, terms(missing)),
  );
}

function findings(report) {
  const row = (found) => [
    pill(titled(found.severity), found.severity === "violation" ? "bad" : "warn"),
    h("code", found.shape),
    [found.problem, found.message && h("p.quiet", found.message)],
    folded(counted(found.count, "node"), terms(found.nodes)),
  ];
  const verdict = report.unchecked.length
    ? `No violation of the ${report.contract} in what was checked.`
    : `The data conforms to the ${report.contract}.`;
  const clean = report.status === "accepted" ? verdict : "None were recorded.";
  return card(
    "Findings",
    report.findings.length
      ? paged(report.findings, 25, (some) =>
          table("Findings", ["Severity", "Shape", "Problem", "Where"], some.map(row)),
        )
      : h("p.quiet", clean),
  );
}

function madeBy({ models, tiers, values }) {
  if (!(tiers && Object.keys(models).length)) return null;
  const wrote = `${number(values.by_model)} of ${number(values.total)} by ${models.worker ?? "a model"}`;
  return card("Who made what", bullets([`Structure: the ${tiers.structure}`, `Values: ${wrote}`]));
}

export function coverageView({ run }) {
  // A bulk run's report has none of the first three, and one that was stored earlier may lack the last.
  const report = { findings: [], underspecified: {}, reviews: [], unchecked: [], ...run.output.report };
  const warnings = Object.entries(report.warnings ?? {}).map(([shape, count]) => `${shape}: ${number(count)}`);
  const gaps = Object.entries(report.underspecified).filter(([, names]) => names.length);
  const leftOut = (some) =>
    table(
      "Left out",
      ["Term", "Why"],
      some.map((entry) => [
        h("code", entry.name),
        [entry.reason, entry.axioms?.length > 0 && bullets(entry.axioms.map((axiom) => h("code", axiom)))],
      ]),
    );
  const listed = ([title, entries]) => entries.length > 0 && card(title, paged(entries.map(plain), 25, bullets));
  // The heading's warnings lead here, so their details come first.
  const warnedOf = { "Missing imports": report.missing_imports, "Not checked": report.unchecked };
  const lists = {
    "Repaired, to be consistent with the ontology": (report.consistency?.repaired ?? []).map((one) => one.join("; ")),
    "Left out of the plan": report.plan_left_out ?? [],
    Warnings: warnings,
    Notes: report.notes,
    "Skipped shapes": report.skipped_shapes.filter((one) => !report.unchecked.some((line) => line.includes(one.shape))),
    "Ignored axioms": report.ignored_axioms,
  };
  const element = h(
    ".stack",
    h(".pair", covered("Classes", report.classes), covered("Properties", report.properties)),
    Object.entries(warnedOf).map(listed),
    report.left_out.length > 0 && card("Left out", paged(report.left_out, 25, leftOut)),
    findings(report),
    madeBy(report),
    gaps.length > 0 &&
      card(
        "Where the ontology says too little",
        gaps.map(([gap, names]) => [h("h3", GAPS[gap] ?? titled(gap)), terms(names)]),
      ),
    Object.entries(lists).map(listed),
    report.reviews.length > 0 &&
      card(
        "Reviews",
        table(
          "Reviews",
          ["Decision", "By", "Reason"],
          report.reviews.map((one) => [titled(one.decision), one.by, one.reason]),
        ),
      ),
  );
  return { element };
}
