/** Only this many rows of the grid, and the source near the selected line, are ever built. */
const PAGE = 100;
const SOURCE_LINES = 120;

const label = (it) => it.outcome + (it.promised ? " ◆" : "") + (it.findings.length ? " !" : "");
const figure = ({ cost }) => cost && `${cost.is_estimate ? "~" : ""}${cost.cycles}`;

const { entries } = report;
const hasCosts = entries.some((it) => it.cost);
const targets = [...new Set([...report.targets, ...entries.map((it) => it.target)])];
const files = new Map(report.files.map((it) => [it.name, it.lines]));
for (const it of entries) {
  const callees = it.chain.map((callee) => callee.function);
  const findings = it.findings.map((found) => found.name);
  it.words = [position(it), it.function, it.subject, it.outcome, ...findings, ...callees].join(" ").toLowerCase();
}

/** The entries of each place in the source, or of each function where no line is known. */
const allRows = (() => {
  const urgency = { unread: 3, cas: 2, libcall: 1 };
  const weight = (it) => it.cost?.weight ?? (hasCosts && it.outcome === "unread" ? 1e30 : urgency[it.outcome] ?? 0);
  const keyOf = (it) => JSON.stringify([it.file, it.line || it.function, it.column, it.subject]);
  return [...group(entries, keyOf).values()]
    .map((row) => [row.reduce((most, it) => Math.max(most, weight(it)), 0), row])
    .sort(([one], [other]) => other - one)
    .map(([, row]) => row.sort((one, other) => targets.indexOf(one.target) - targets.indexOf(other.target)));
})();

/** What the filters leave, what is built of that, and what is selected. */
let rows = [];
let shown = [];
let page;
let cells = new Map();
let selected;

/** One chip stands for the entries that read alike, such as a template's instances. */
function chips(those, content) {
  return [...group(those, (it) => [it.target, label(it), figure(it)].join()).values()].map((same) => {
    const [first] = same;
    const button = element("button", { className: `chip ${first.outcome}`, title: first.headline },
      content(first, same.length > 1 ? ` ×${same.length}` : ""));
    button.setAttribute("aria-current", same.includes(selected));
    button.addEventListener("click", () => select(same[(same.indexOf(selected) + 1) % same.length]));
    return { button, same };
  });
}

function showPage(number) {
  page = number;
  cells = new Map();
  const cell = (those) => chips(those, (it, times) => [element("span", {}, label(it), times), element("span", {}, figure(it))])
    .map(({ button, same }) => {
      same.forEach((it) => cells.set(it, button));
      return button;
    });
  const body = rows.slice(page * PAGE, (page + 1) * PAGE).map((row) => {
    const [first] = row;
    const name = first.line ? position(first).split("/").pop() : first.function || first.file;
    return element("tr", {},
      element("th", { scope: "row", title: first.line ? first.file : name }, name),
      element("th", { scope: "row" }, element("code", {}, first.subject)),
      targets.map((target) => element("td", {}, cell(row.filter((it) => it.target === target)))));
  });
  const heads = ["place", "operation", ...targets].map((it) => element("th", { scope: "col" }, it));
  byId("grid").replaceChildren(element("thead", {}, element("tr", {}, heads)), element("tbody", {}, body));
  byId("grid").parentNode.scrollTop = 0;
  byId("pager").hidden = rows.length <= PAGE;
  byId("page").textContent = `rows ${page * PAGE + 1} to ${page * PAGE + body.length} of ${rows.length}`;
  byId("previous").disabled = page === 0;
  byId("next").disabled = (page + 1) * PAGE >= rows.length;
}

function showSource(entry) {
  const all = entry?.line ? files.get(entry.file) : undefined;
  byId("files").hidden = !all;
  if (!all) {
    return;
  }
  const start = Math.max(all.findIndex(([number]) => number === entry.line) - SOURCE_LINES / 2, 0);
  const atLine = group(shown.filter((it) => it.file === entry.file), (it) => it.line);
  const lines = all.slice(start, start + SOURCE_LINES).map(([number, text], index, near) => {
    const buttons = chips(atLine.get(number) ?? [], (it, times) => `${it.target} · ${label(it)}${times}`)
      .map(({ button }) => Object.assign(button, { tabIndex: -1 }));
    const badges = element("div", { className: "badges" }, buttons);
    badges.style.marginLeft = `${Math.max((text ?? "").search(/\S/), 0)}ch`;
    const line = sourceLine([number, text], index, near);
    line.append(badges);
    line.classList.toggle("marked", number === entry.line);
    return line;
  });
  showLines(entry.file, lines);
}

function select(entry) {
  cells.get(selected)?.setAttribute("aria-current", false);
  selected = entry;
  if (entry && !cells.has(entry)) {
    showPage(Math.floor(rows.findIndex((row) => row.includes(entry)) / PAGE));
  }
  cells.get(entry)?.setAttribute("aria-current", true);
  byId("detail").replaceChildren(...(entry ? describe(entry) : ["Nothing to show."]));
  byId("listings").replaceChildren(...(entry?.listings ?? []).map(listing));
  showSource(entry);
}

function filter() {
  const outcomes = new Set([...byId("kinds").querySelectorAll(":checked")].map((it) => it.name));
  const [target, words] = [byId("target").value, byId("search").value.toLowerCase()];
  const [promised, advised, flagged] = ["promised", "advised", "flagged"].map((id) => byId(id).checked);
  const passes = (it) => outcomes.has(it.outcome) && (!target || it.target === target)
    && (!promised || it.promised) && (!advised || it.suggestion) && (!flagged || it.findings.length)
    && it.words.includes(words);
  rows = allRows.map((row) => row.filter(passes)).filter((row) => row.length);
  shown = rows.flat();
  byId("count").textContent = `${shown.length} of ${entries.length}`;
  showPage(0);
  select(shown.includes(selected) ? selected : shown[0]);
}

function describe(entry) {
  const callee = (it) => element("li", {},
    element("code", {}, it.function), " ", element("small", { title: it.file }, position(it).split("/").pop()),
    it.text && element("code", { className: "quoted" }, it.text));
  const paragraph = ([, text]) => element("p", {}, prose(text));
  const notes = [...group(entry.notes, ([title]) => title)].map(([title, those]) => note(title, those.map(paragraph)));
  return [
    element("h2", {}, entry.headline),
    element("small", {}, position(entry), entry.function && ` in ${entry.function}`),
    ...entry.findings.map((it) => element("p", { className: "finding" }, element("strong", {}, it.name), " ", it.message)),
    element("dl", {}, notes, entry.chain.length > 0 && note("through", element("ol", {}, entry.chain.map(callee)))),
  ];
}

function listing({ title, code, remark }) {
  return element("section", { className: "card" }, element("h2", {}, title), element("div", { className: "scroll" },
    code && element("pre", {}, code.split("\n").map((it) => element("div", {}, it))),
    remark && element("p", {}, remark)));
}

function buildControls() {
  for (const [outcome, those] of group(entries, (it) => it.outcome)) {
    const box = element("input", { type: "checkbox", checked: true, name: outcome });
    byId("kinds").append(element("label", { className: `chip ${outcome}` }, box, ` ${those.length} ${outcome}`));
  }
  byId("target").append(...targets.map((it) => element("option", { value: it }, it)));
  byId("promised").parentNode.hidden = !entries.some((it) => it.promised);
  byId("advised").parentNode.hidden = !entries.some((it) => it.suggestion);
  byId("flagged").parentNode.hidden = !entries.some((it) => it.findings.length);
  byId("figures").hidden = !hasCosts;
  byId("order").textContent = hasCosts ? "Costliest first" : "Loops first";
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
  byId("previous").addEventListener("click", () => select(rows[(page - 1) * PAGE][0]));
  byId("next").addEventListener("click", () => select(rows[(page + 1) * PAGE][0]));
  for (const { file, message } of report.failures) {
    byId("failures").append(element("section", { className: "card" },
      element("h2", {}, `${file} failed`), element("pre", {}, message)));
  }
  byId("notices").append(...report.notices.map((it) => element("p", {}, it)));
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#search, select")) {
    return;
  }
  const step = { j: 1, k: -1 }[event.key];
  const next = step && shown[shown.indexOf(selected) + step];
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else if (next) {
    select(next);
    cells.get(next).focus();
  }
});

buildControls();
filter();
