
// The address holds the whole view, as `#RUN&verdict=fail&q=words`, so that a link, a reload and Back all restore it.
const byId = (id) => document.getElementById(id);
const runs = [...document.querySelectorAll(".run")];

function readView() {
  const pairs = [...new URLSearchParams(location.hash.slice(1))];
  const view = { run: pairs[0]?.[1] === "" ? pairs[0][0] : "" };
  for (const name of [...FACETS, "q"]) view[name] = pairs.find(([key]) => key === name)?.[1] ?? "";
  return view;
}

function addressOf({ run, ...filters }) {
  const chosen = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  return `#${[run, String(chosen)].filter(Boolean).join("&")}`;
}

const plain = (text) => text.toLowerCase().replaceAll("`", "").replace(/\s+/g, " ").trim();
let texts;

// Looks in all that a run shows: for the whole phrase if any run has it, and otherwise for each of its words.
function search(query) {
  const phrase = plain(query).replace(/^\.\//, "");
  if (!phrase) return runs;
  texts ??= runs.map(({ textContent, dataset }) => plain(`${textContent} folder:${dataset.file} reason:${dataset.reason}`));
  const words = texts.some((text) => text.includes(phrase)) ? [phrase] : phrase.split(" ");
  return runs.filter((_, index) => words.every((word) => texts[index].includes(word)));
}

function start() {
  const [panel, query, expand] = ["facets", "query", "expand"].map(byId);
  const recounts = FACETS.map((facet) => [facet, addFacet(panel, runs, facet)]);
  let listed = runs;
  const allOpen = () => listed.every((run) => run.open);
  const nameExpand = () => (expand.textContent = listed.length && allOpen() ? "Collapse all" : "Expand all");

  const show = () => {
    const view = readView();
    const found = search(view.q);
    const chosen = FACETS.filter((facet) => view[facet]);
    const leftBy = (facets) => found.filter((run) => facets.every((facet) => valuesOf(run, facet).includes(view[facet])));
    listed = leftBy(chosen);
    const linked = runs.find((run) => run.id === view.run);
    if (linked && !listed.includes(linked)) return go({ run: view.run }, "replaceState");
    const shown = new Set(listed);
    for (const run of runs) {
      run.hidden = !shown.has(run);
      run.ariaCurrent = run === linked ? "true" : null;
    }
    for (const [facet, recount] of recounts) recount(leftBy(chosen.filter((other) => other !== facet)), view[facet]);
    if (query.value !== view.q) query.value = view.q;
    panel.firstElementChild.textContent = chosen.length ? `Filters: ${chosen.map((facet) => `${facet} ${view[facet]}`).join(", ")}` : "Filters";
    byId("shown").textContent = `Showing ${listed.length} of ${runs.length}`;
    byId("nothing").hidden = listed.length > 0;
    byId("gone").hidden = !view.run || Boolean(linked);
    if (linked) {
      linked.open = true;
      linked.firstElementChild.focus({ preventScroll: true });
      linked.scrollIntoView();
    } else if (view.run) byId("gone").scrollIntoView();
    nameExpand();
  };

  const go = (view, how = "pushState") => {
    if (addressOf(view) !== addressOf(readView())) history[how](null, "", addressOf(view));
    show();
  };

  panel.addEventListener("change", ({ target }) => {
    go({ ...readView(), run: "", [target.name]: target.value });
    // The list comes into view, unless that would take the group away from someone who is arrowing through it.
    const { top } = byId("list").getBoundingClientRect();
    if (top < 0 || (top > innerHeight / 2 && !target.matches(":focus-visible"))) byId("list").scrollIntoView();
  });
  // One search is one step of the history, however many keys it takes.
  query.addEventListener("input", () => go({ ...readView(), run: "", q: query.value }, readView().q ? "replaceState" : "pushState"));
  byId("clear").addEventListener("click", () => go({}));
  expand.addEventListener("click", () => {
    const open = !allOpen();
    for (const run of listed) run.open = open;
    nameExpand();
  });
  byId("runs").addEventListener("click", ({ target }) => target.closest("summary") && setTimeout(nameExpand));
  // A link is copied without the filters, but following it here keeps them.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ ...readView(), run: link.hash.slice(1) });
  });
  addEventListener("popstate", show);
  panel.hidden = byId("tools").hidden = false;
  panel.open = getComputedStyle(panel).position === "sticky";
  if (readView().run) runs[0].open = false;
  show();
}

if (runs.length) start();
else byId("gone").hidden = !readView().run;
