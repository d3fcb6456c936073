"use strict";
const form = document.getElementById("filters");
if (form) {
  const runs = [...document.querySelectorAll(".run")];
  const expand = document.getElementById("expand");
  const { verdict, framework, query } = form.elements;
  const visible = () => runs.filter((run) => !run.hidden);
  const allOpen = () => visible().every((run) => run.open);
  const nameExpand = () => (expand.textContent = allOpen() ? "Collapse all" : "Expand all");

  // `reason:NAME` and `folder:PATH` match exactly. Any other query is words, all of which must occur.
  const matches = (run, text) => {
    const [, field, value] = text.match(/^(reason|folder):(.*)$/) ?? [];
    if (field) return run.dataset[field] === value;
    const known = run.dataset.search.toLowerCase();
    return text.toLowerCase().split(/\s+/).every((word) => known.includes(word));
  };

  const apply = () => {
    for (const run of runs) {
      run.hidden = !(
        ["all", run.dataset.verdict].includes(verdict.value) &&
        ["", run.dataset.framework].includes(framework.value) &&
        matches(run, query.value)
      );
    }
    const shown = visible().length;
    document.getElementById("shown").textContent = `Showing ${shown} of ${runs.length}`;
    document.getElementById("nothing").hidden = shown > 0;
    nameExpand();
  };

  const choose = (frameworkName = "", words = "") => {
    verdict.value = "all";
    framework.value = frameworkName;
    query.value = words;
    apply();
  };

  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => choose());
  // `toggle` does not bubble, so it is caught on the way down.
  document.getElementById("runs").addEventListener("toggle", nameExpand, true);
  expand.addEventListener("click", () => {
    const open = !allOpen();
    for (const run of visible()) run.open = open;
  });
  for (const row of document.querySelectorAll("[data-filter]")) {
    row.disabled = false;
    const field = row.dataset.filter;
    row.addEventListener("click", () => (field === "framework" ? choose(row.value) : choose("", `${field}:${row.value}`)));
  }
  form.hidden = false;
  apply();
}
