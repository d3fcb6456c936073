// The groups of filters, built from the runs' data attributes. Each is a radio group, and so one tab stop.
"use strict";
const FACETS = ["verdict", "impact", "confidence", "folder", "reason", "framework"];
const LEVELS = ["fail", "warn", "high", "medium", "low"];

// A run is in every folder above its file.
function valuesOf(run, facet) {
  if (facet !== "folder") return run.dataset[facet] ? [run.dataset[facet]] : [];
  const names = run.dataset.file.split("/").slice(0, -1);
  return names.map((_, index) => `${names.slice(0, index + 1).join("/")}/`);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The runs under each value of a facet. The empty value has them all.
function grouped(runs, facet) {
  const groups = new Map([["", runs]]);
  for (const run of runs) {
    for (const value of valuesOf(run, facet)) {
      if (!groups.has(value)) groups.set(value, []);
      groups.get(value).push(run);
    }
  }
  return groups;
}

const countOf = (runs, ...verdicts) => runs.filter((run) => verdicts.includes(run.dataset.verdict)).length;

// A facet's choices in the order shown, where most findings come first. Folders form a tree.
function choicesOf(runs, facet) {
  const groups = grouped(runs, facet);
  const level = (value) => (LEVELS.includes(value) ? LEVELS.indexOf(value) : LEVELS.length);
  const findings = (value) => countOf(groups.get(value), "fail", "warn");
  const values = [...groups.keys()].slice(1);
  values.sort((a, b) => level(a) - level(b) || findings(b) - findings(a) || groups.get(b).length - groups.get(a).length);
  if (facet !== "folder") {
    const nameOf = (value) => (facet === "reason" ? groups.get(value)[0].querySelector(".title span").textContent : value);
    return values.map((value) => ({ value, name: nameOf(value), parent: "", depth: 0 }));
  }
  const inside = new Map([...groups.keys()].map((folder) => [folder, []]));
  for (const folder of values) inside.get(folder.replace(/[^/]*\/$/, "")).push(folder);
  const below = (parent, depth) =>
    inside.get(parent).flatMap((value) => {
      // A folder that holds nothing but another one shares its row: `src/google/adk/`.
      while (groups.get(inside.get(value)[0])?.length === groups.get(value).length) [value] = inside.get(value);
      return [{ value, name: value.slice(parent.length), parent, depth }, ...below(value, depth + 1)];
    });
  return below("", 0);
}

// Adds a facet to the panel. The function that it returns takes the runs that all other filters leave,
// so each count is the number of rows that choosing it would list.
function addFacet(panel, runs, facet) {
  const choices = choicesOf(runs, facet);
  const rows = [{ value: "", name: "all", parent: "", depth: 0 }, ...choices].map(({ value, name, parent, depth }) => {
    const input = element("input", { type: "radio", name: facet, value, autocomplete: "off" });
    const [bar, number] = [element("i"), element("b")];
    const parts = name.split(/(?<=\/)/).flatMap((part) => [part, element("wbr", {})]);
    const label = element("label", { title: value }, input, element("span", {}, ...parts), bar, " ", number);
    label.style.setProperty("--depth", depth);
    return { value, parent, input, bar, number, label };
  });
  const labels = element("div", {}, ...rows.map((row) => row.label));
  panel.append(element("fieldset", { hidden: !choices.length }, element("legend", {}, facet), labels));
  return (left, chosen) => {
    const groups = grouped(left, facet);
    // A folder's own folders show when the choice is in it, or when it has most of the runs or of the findings.
    const isOpen = (folder) => {
      const own = groups.get(folder) ?? [];
      const hasMost = own.length * 2 > left.length || countOf(own, "fail", "warn") * 2 > countOf(left, "fail", "warn");
      return chosen.startsWith(folder) || hasMost;
    };
    const open = new Set([...new Set(rows.map((row) => row.parent))].filter(isOpen));
    for (const { value, parent, input, bar, number, label } of rows) {
      const own = groups.get(value) ?? [];
      const shares = { fails: countOf(own, "fail"), findings: countOf(own, "fail", "warn"), runs: own.length };
      for (const [name, part] of Object.entries(shares)) bar.style.setProperty(`--${name}`, `${(100 * part) / (left.length || 1)}%`);
      number.textContent = own.length;
      input.checked = value === chosen;
      input.disabled = !own.length && !input.checked && value !== "";
      label.hidden = !open.has(parent);
    }
  };
}
