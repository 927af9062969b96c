"use strict";

const SIDES = ["llc", "rllc"];
const ROWS_PER_CHUNK = 200;
const PLOT = { width: 1200, height: 170, left: 32, margin: 10 };

const [comparison, listings] = JSON.parse(document.getElementById("data").textContent);
const functions = comparison.modules
  .flatMap((module) => module.functions.map((it) => ({ ...it, path: module.path })))
  .map((it, index) => ({ ...it, index, listing: listings[index] }));

// A string among the children becomes a text node, never markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const number = (value) => value.toLocaleString("en");
const mnemonic = (line) => line?.trim().split(/\s/)[0];

function table(titles, rows) {
  const head = html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title)));
  const body = rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))));
  return html("div", { class: "scrolls" }, html("table", {}, head, body));
}

function judged(metric, before, after, text) {
  return before === after ? text : html("span", { class: after > before === metric.more_is_better ? "good" : "bad" }, text);
}

function percent(before, after) {
  return before && before !== after ? `${after > before ? "+" : ""}${(100 * (after / before - 1)).toFixed(2)}%` : "–";
}

function figuresTable(entries) {
  const metrics = comparison.totals.filter(({ key }) => entries.some((it) => it.llc[key] || it.rllc[key]));
  const cell = (it, metric) => {
    const [before, after] = SIDES.map((side) => it[side][metric.key]);
    return judged(metric, before, after, before === after ? number(after) : `${number(before)} → ${number(after)}`);
  };
  const title = (it) => [html("a", { href: `#${it.index}` }, it.name), html("small", {}, it.path)];
  const rows = entries.map((it) => [title(it), ...metrics.map((metric) => cell(it, metric))]);
  return table(["Function", ...metrics.map((metric) => metric.title)], rows);
}

function overview() {
  const changed = functions.filter((it) => it.changed);
  const totals = comparison.totals.map((it) => [
    it.title, number(it.llc), number(it.rllc), judged(it, it.llc, it.rllc, percent(it.llc, it.rllc)),
    number(it.helped), number(it.hurt),
  ]);
  const failures = comparison.modules.flatMap((it) =>
    [it.llc_error, it.rllc_error].filter(Boolean).map((error) => html("pre", {}, `${it.path}: ${error}`)));
  const counts = `Modules: ${comparison.modules.length}. Functions: ${functions.length}, of which ${changed.length} changed.`;
  return [
    html("h1", {}, "llc against rllc"),
    html("p", {}, `LLVM ${comparison.release}. ${counts} All counts are static.`),
    html("h2", {}, "Totals"),
    table(["", "llc", "rllc", "change", "helped", "hurt"], totals),
    failures.length ? [html("h2", {}, "Failures"), ...failures] : [],
    changed.length ? [html("h2", {}, "Changed functions"), figuresTable(changed)] : [],
  ];
}

// Both curves run along the rows of the listing, so that a click can go to its row.
function plot(listing, peak, showRow) {
  const { width, height, left, margin } = PLOT;
  const step = Math.max(1, 2 ** Math.ceil(Math.log2(peak / 5)));
  const top = Math.max(step, Math.ceil(peak / step) * step);
  const x = (row) => left + (row / listing.rows.length) * (width - left);
  const y = (live) => height - margin - (live / top) * (height - 2 * margin);
  const parts = [];
  let [loopStart, isInLoop] = [0, false];
  [...listing.rows, null].forEach((row, at) => {
    const now = row !== null && SIDES.some((side, column) => listing[side].loop_depth[row[column]] > 0);
    if (now && !isInLoop) loopStart = at;
    if (isInLoop && !now) parts.push(svg("rect", { x: x(loopStart), width: x(at) - x(loopStart), height }));
    isInLoop = now;
  });
  for (let live = 0; live <= top; live += step) {
    parts.push(svg("line", { x1: left, x2: width, y1: y(live), y2: y(live) }));
    parts.push(svg("text", { x: left - 5, y: y(live) + 4 }, `${live}`));
  }
  SIDES.forEach((side, column) => {
    const points = listing.rows.flatMap((row, at) => {
      const live = listing[side].live[row[column]] ?? null;
      return live === null ? [] : [`${x(at + 0.5).toFixed(1)},${y(live).toFixed(1)}`];
    });
    parts.push(svg("polyline", { class: side, points: points.join(" ") }));
  });
  const chart = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Live vector registers" }, parts);
  chart.addEventListener("click", (event) => {
    const box = chart.getBoundingClientRect();
    const share = (((event.clientX - box.left) / box.width) * width - left) / (width - left);
    showRow(Math.max(0, Math.min(listing.rows.length - 1, Math.floor(share * listing.rows.length))));
  });
  return chart;
}

function listingRow(listing, row) {
  const texts = SIDES.map((side, column) => listing[side].text[row[column]]);
  return html("div", { class: "row" }, SIDES.map((side, column) => {
    if (row[column] === null) return html("div", {});
    const classes = listing[side].loop_depth[row[column]] ? ["in-loop"] : [];
    if (texts[0] !== texts[1]) classes.push(mnemonic(texts[0]) === mnemonic(texts[1]) ? "other-operands" : `only-${side}`);
    return html("div", { class: classes.join(" "), "data-live": listing[side].live[row[column]] ?? "" }, texts[column]);
  }));
}

function detail(entry) {
  const { listing } = entry;
  const rows = listing.rows.map((row) => listingRow(listing, row));
  const chunks = [];
  for (let at = 0; at < rows.length; at += ROWS_PER_CHUNK) {
    chunks.push(html("div", { class: "chunk" }, rows.slice(at, at + ROWS_PER_CHUNK)));
  }
  const peaks = SIDES.map((side) => listing[side].live.reduce((most, live) => Math.max(most, live), 0));
  const chart = plot(listing, Math.max(...peaks), (at) => rows[at].scrollIntoView({ block: "center" }));
  const legend = SIDES.map((side, column) => html("span", { class: side }, `${side}: peak ${peaks[column]}`));
  const rewrites = Object.entries(entry.rewrites).map(([pass, count]) => `${pass} (${count})`);
  return [
    html("a", { href: "#" }, "← All functions"),
    html("h1", {}, entry.name),
    html("p", {}, rewrites.length ? `Rewrites: ${rewrites.join(", ")}` : "No pass rewrote it."),
    figuresTable([entry]),
    html("h2", {}, "Live VGPRs and AGPRs"),
    html("p", {}, "Estimated from the assembly, and shown beside each instruction. Loops are shaded. A click goes to the code."),
    html("figure", {}, chart, html("figcaption", {}, legend)),
    chunks,
  ];
}

function show() {
  const entry = functions[location.hash.slice(1)];
  document.querySelector("main").replaceWith(html("main", {}, (entry?.listing ? detail(entry) : overview()).flat()));
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
