"use strict";
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);

/** Children that are strings become text nodes, so nothing from the source is ever markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((it) => it || it === 0));
  return made;
}

function group(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

const entries = [
  ...report.atomics.map((it) => ({
    ...it, kind: it.lowering, what: `${it.op} ${it.type}`, weight: it.cost * it.frequency,
  })),
  ...report.hints.map((it) => ({
    ...it, kind: it.applied ? "applied" : "dropped", what: `${it.key}(${it.value})`, weight: 0,
    rests_on: [], findings: [],
  })),
];
const lineKey = (file, line) => `${line}:${file}`;
const lines = new Map();
const rows = [];
const cards = [];
let selected;

function chip(entry, ...label) {
  const button = element("button", { className: `chip ${entry.kind}`, title: entry.headline }, label);
  button.classList.toggle("error", entry.findings.length > 0 || entry.kind === "error");
  button.addEventListener("click", () => select(entry));
  return button;
}

const kindLabel = (entry) => [entry.kind, ...entry.findings.map((it) => it.name)].join(", ")
  + (entry.rests_on.length ? " ◆" : "");

function buildGrid() {
  const heads = ["line", "operation", ...report.targets].map((it) => element("th", { scope: "col" }, it));
  const groups = [...group(entries, (it) => [it.line, it.column, it.what, it.file].join(":")).values()];
  const weight = (row) => Math.max(...row.map((it) => it.weight));
  groups.sort((one, other) => weight(other) - weight(one));
  const body = element("tbody");
  for (const outcomes of groups) {
    const ordered = report.targets.map((target) => outcomes.filter((it) => it.target === target));
    for (const entry of outcomes) {
      entry.cell = chip(entry, element("span", {}, kindLabel(entry)), element("span", {}, entry.cost));
    }
    const { file, line, what } = outcomes[0];
    const node = element("tr", {},
      element("th", { scope: "row", title: file }, `${file.split("/").pop()}:${line}`),
      element("th", { scope: "row" }, element("code", {}, what)),
      ordered.map((cell) => element("td", {}, cell.map((it) => it.cell))));
    body.append(node);
    rows.push({ node, entries: ordered.flat() });
  }
  byId("grid").append(element("thead", {}, element("tr", {}, heads)), body);
}

function buildSources() {
  const atLine = group(rows.flatMap((it) => it.entries), (it) => lineKey(it.file, it.line));
  const inFile = group(entries, (it) => it.file);
  for (const file of report.files) {
    const source = element("div", { className: "source" });
    file.lines.forEach(([number, text], index) => {
      const here = atLine.get(lineKey(file.name, number)) ?? [];
      for (const entry of here) {
        entry.badge = chip(entry, `${entry.target} · ${kindLabel(entry)}`);
        entry.badge.tabIndex = -1;
      }
      const badges = element("div", { className: "badges" }, here.map((it) => it.badge));
      badges.style.marginLeft = `${Math.max((text ?? "").search(/\S/), 0)}ch`;
      const line = element("div", { className: "line" },
        element("span", {}, number), element("code", {}, text ?? "(not quoted)"), badges);
      line.classList.toggle("directive", /^\s*#\s*pragma/.test(text));
      line.classList.toggle("after-gap", index > 0 && file.lines[index - 1][0] !== number - 1);
      lines.set(lineKey(file.name, number), line);
      source.append(line);
    });
    const node = element("section", { className: "card" }, element("h2", {}, file.name), source);
    byId("files").append(node);
    cards.push({ node, entries: inFile.get(file.name) });
  }
  for (const { file, message } of report.failures) {
    byId("failures").append(element("section", { className: "card" },
      element("h2", {}, `${file} failed`), element("pre", {}, message)));
  }
}

function buildFilters() {
  for (const [kind, those] of group(entries, (it) => it.kind)) {
    const box = element("input", { type: "checkbox", checked: true, name: kind });
    byId("kinds").append(element("label", { className: `chip ${kind}` }, box, ` ${those.length} ${kind}`));
  }
  byId("target").append(...report.targets.map((it) => element("option", { value: it }, it)));
  byId("filters").addEventListener("input", filter);
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
}

const shown = () => rows.flatMap((it) => it.entries).filter((it) => !it.cell.hidden);

function filter() {
  const kinds = new Set([...byId("kinds").querySelectorAll(":checked")].map((it) => it.name));
  const [target, words] = [byId("target").value, byId("search").value.toLowerCase()];
  for (const it of entries) {
    it.cell.hidden = it.badge.hidden = !(kinds.has(it.kind)
      && (!target || it.target === target)
      && (!byId("promised").checked || it.rests_on.length)
      && (!byId("advised").checked || it.suggestion)
      && `${it.file}:${it.line} ${it.function} ${it.what} ${kindLabel(it)}`.toLowerCase().includes(words));
  }
  for (const part of [...rows, ...cards]) {
    part.node.hidden = part.entries.every((it) => it.cell.hidden);
  }
  const left = shown();
  byId("count").textContent = `${left.length} of ${entries.length}`;
  select(left.includes(selected) ? selected : left[0]);
}

function select(entry) {
  for (const [it, isOn] of [[selected, false], [entry, true]].filter(([it]) => it)) {
    it.cell.setAttribute("aria-current", isOn);
    it.badge.setAttribute("aria-current", isOn);
    lines.get(lineKey(it.file, it.line)).classList.toggle("marked", isOn);
  }
  selected = entry;
  byId("detail").replaceChildren(...(entry ? describe(entry) : ["Nothing to show."]));
}

function describe(entry) {
  const section = (title, ...body) => [element("h3", {}, title), ...body];
  const paragraph = (...text) => element("p", {}, text);
  const list = (pairs) => element("ul", {}, pairs.map(([name, text]) =>
    element("li", {}, element("code", {}, name), " ", element("small", {}, text))));
  const promises = (those) => list(those.map((it) => [it.option, it.meaning]));
  const code = (text, className = "") =>
    element("pre", { className }, text.split("\n").map((it) => element("div", {}, it)));

  const through = entry.wrapper ? `, through ${entry.wrapper}` : "";
  const cost = entry.heat ? ` · ${entry.cost} cycles · ${entry.heat}` : "";
  const parts = [
    element("h2", {}, entry.headline),
    element("small", {}, `${entry.file}:${entry.line} in ${entry.function}${through}${cost}`),
    ...entry.findings.map((it) => section(it.name, paragraph(it.message))),
    section("Why", paragraph(entry.reason)),
  ];
  if (entry.suggestion) {
    const { cost, promises: needed } = entry.suggested;
    parts.push(section("Suggestion", code(`#pragma clang atomic ${entry.suggestion}`, "advice"),
      paragraph(`Makes it ${entry.gain} of ${cost} cycles. You promise${needed.length ? ":" : " nothing."}`),
      promises(needed)));
  }
  if (entry.rests_on.length) {
    parts.push(section("Rests on", promises(entry.rests_on)));
  }
  if (entry.options?.length) {
    const options = entry.options.map((it, index) => [`${it.name}(${it.value})`, entry.origins[index]]);
    parts.push(section("Options in force", list(options)));
  }
  if (entry.ir) {
    const { before, after } = entry.ir;
    parts.push(section("IR before", code(before)));
    parts.push(section("IR after", after ? code(after) : paragraph("The same: LLVM's backend does the rest.")));
  }
  return parts.flat();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("#search, select")) {
    return;
  }
  const step = { j: 1, k: -1 }[event.key];
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  } else if (step) {
    const left = shown();
    const next = left[left.indexOf(selected) + step];
    if (next) {
      select(next);
      next.cell.focus({ preventScroll: true });
      next.badge.scrollIntoView({ block: "nearest" });
    }
  }
});

buildGrid();
buildSources();
buildFilters();
filter();
