"use strict";
const form = document.getElementById("filters");
if (form) {
  const runs = [...document.querySelectorAll(".run")];
  const expand = document.getElementById("expand");
  const { verdict, framework, query } = form.elements;
  const visible = () => runs.filter((run) => !run.hidden);
  const allOpen = () => visible().every((run) => run.open);
  const nameExpand = () => (expand.textContent = allOpen() ? "Collapse all" : "Expand all");

  const apply = () => {
    const words = query.value.toLowerCase().split(/\s+/);
    for (const run of runs) {
      const text = run.dataset.search.toLowerCase();
      run.hidden = !(
        ["all", run.dataset.verdict].includes(verdict.value) &&
        ["", run.dataset.framework].includes(framework.value) &&
        words.every((word) => text.includes(word))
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
    row.addEventListener("click", () => (row.dataset.filter === "framework" ? choose(row.value) : choose("", `reason:${row.value}`)));
  }
  form.hidden = false;
  apply();
}
