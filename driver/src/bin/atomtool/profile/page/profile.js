/** Only this many rows of the table, and of the source, are ever built. */
const PAGE = 200;
const SOURCE_LINES = 160;

const { sites, columns } = report;
const files = new Map(report.files.map((it) => [it.name, it.lines]));
const withId = new Map(sites.map((it) => [it.id, it]));
const figure = (site, column) => site.figures[columns.indexOf(column)];
const shortPosition = (site) => position(site).split("/").pop();

let rows = new Map();
let selected;

function showRows(first) {
  const cell = (site, column) => {
    const kind = { sharing: site.sharing, advice: site.advised ? "combined" : "none" }[column];
    const text = column === "place" ? shortPosition(site) : figure(site, column);
    return element("td", { className: column }, kind ? element("span", { className: `chip ${kind}` }, text) : text);
  };
  rows = new Map(sites.slice(first, first + PAGE).map((site) => {
    const row = element("tr", { tabIndex: 0, title: position(site) }, columns.map((column) => cell(site, column)));
    row.style.setProperty("--share", `${100 * site.share}%`);
    row.addEventListener("focus", () => select(site));
    return [site, row];
  }));
  const turn = (to, words) => sites[to] && element("tr", { onclick: () => step(sites[to]) },
    element("td", { className: "place none", colSpan: columns.length }, words));
  const heads = columns.map((it) => element("th", { scope: "col", className: it }, it));
  byId("grid").replaceChildren(element("thead", {}, element("tr", {}, heads)), element("tbody", {},
    turn(first - 1, `‹ ${first} costlier`), [...rows.values()], turn(first + PAGE, `${sites.length - first - PAGE} more ›`)));
}

/** A line's colour is its sites' share, beside the costliest site's. The pragma is shown in its place. */
function showSource(site) {
  const all = site.line ? files.get(site.file) : undefined;
  byId("files").hidden = !all;
  if (!all) {
    return;
  }
  const start = Math.max(all.findIndex(([number]) => number === site.line) - SOURCE_LINES / 2, 0);
  const atLine = group(sites.filter((it) => it.file === site.file), (it) => it.line);
  const lines = all.slice(start, start + SOURCE_LINES).map(([number, text], index, near) => {
    const [line, here] = [sourceLine([number, text], index, near), atLine.get(number)];
    const share = here?.reduce((sum, it) => sum + it.share, 0);
    const cost = here && (here.length > 1 ? `${Math.round(100 * share)}%` : figure(here[0], "share"));
    line.firstChild.after(element("span", { className: "cost" }, cost));
    line.classList.toggle("marked", number === site.line);
    if (here) {
      line.classList.add("costly");
      line.style.setProperty("--cost", Math.min(share / sites[0].share || 0, 1));
      line.addEventListener("click", () => step(here[(here.indexOf(selected) + 1) % here.length]));
    }
    const isProposed = site.block?.file === site.file && site.block.line === number;
    return [isProposed && element("div", { className: "line proposed" }, element("span", {}, "+"), element("span", {}),
      element("code", {}, (text ?? "").match(/^\s*/)[0], site.pragma, ` // around the ${site.block.around}`)), line];
  });
  showLines(site.file, lines);
}

/** A row of 64 bytes for each thread. */
function cacheLine(site, { address, threads, more }) {
  const placed = (made, start, end) => {
    made.style.gridColumn = `${start + 1} / ${end + 1}`;
    return made;
  };
  const strip = (className, name, parts) =>
    element("div", { className }, element("span", {}, name), element("div", { className: "bytes" }, parts));
  const box = (touch) => {
    const by = withId.get(touch.site);
    const title = `${touch.variable ?? `byte ${touch.start}`}: ${touch.updates} updates at ${position(by)}`;
    const className = `touch ${by === site ? "own" : "foreign"}`;
    const button = element("button", { className, title, onclick: () => step(by) }, touch.end - touch.start >= 4 && `:${by.line}`);
    return placed(button, touch.start, touch.end);
  };
  const touches = threads.flatMap((it) => it.touches).sort((one, other) => one.start - other.start);
  const names = [...group(touches.filter((it) => it.variable), (it) => it.variable.replace(/\+\d+$/, "")).values()];
  const marks = [0, 8, 16, 24, 32, 40, 48, 56].map((at) => placed(element("span", {}, at), at, at + 8));
  return element("div", { className: "cache-line" },
    element("h3", {}, names.map(([first]) => [element("code", {}, first.variable), " "]), element("small", {}, address)),
    strip("thread ruler", "", marks),
    threads.map((it) => strip("thread", `thread ${it.number}`, it.touches.map(box))),
    more > 0 && element("small", {}, `and ${more} more`));
}

function showMemory(site) {
  const meaning = {
    true: "threads update the same bytes",
    false: "threads update different bytes of one line",
    none: "no other thread updates them much",
  }[site.sharing];
  const swatch = (kind, words) => element("span", { className: `swatch ${kind}` }, words);
  byId("memory").hidden = !site.lines.length;
  byId("memory").replaceChildren(
    element("h2", {}, "Cache lines", element("small", {}, `${site.lines.length} of ${site.allLines}; ${meaning}`)),
    element("div", { className: "scroll" }, site.lines.map((line) => cacheLine(site, line))),
    element("p", { className: "legend" }, "Sampled updates by ", swatch("own", "this site"), " and by ",
      swatch("foreign", "another"), ", with the line of the source."));
}

function select(site) {
  if (site === selected) {
    return;
  }
  rows.get(selected)?.setAttribute("aria-current", false);
  selected = site;
  if (!rows.has(site)) {
    showRows(sites.indexOf(site) - (sites.indexOf(site) % PAGE));
  }
  rows.get(site).setAttribute("aria-current", true);
  byId("detail").replaceChildren(
    element("h2", { className: site.advised ? "advised" : "" }, prose(site.headline)),
    element("small", {}, `${position(site)} in ${site.function}`),
    element("dl", {}, site.notes.map(([title, text]) => note(title, prose(text)))));
  showSource(site);
  showMemory(site);
}

function step(site) {
  select(site);
  rows.get(site).focus();
}

document.addEventListener("keydown", (event) => {
  const next = sites[sites.indexOf(selected) + { j: 1, k: -1 }[event.key]];
  if (next && !(event.ctrlKey || event.metaKey || event.altKey)) {
    step(next);
  }
});

byId("summary").textContent = report.overview;
byId("notices").append(...report.notices.map((it) => element("p", {}, it)));
if (sites.length) {
  select(sites[0]);
} else {
  ["places", "files", "side"].forEach((id) => (byId(id).hidden = true));
}
