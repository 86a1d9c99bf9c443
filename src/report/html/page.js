"use strict";

/**
 * @typedef {{expected: ?string, actual: ?string, same: boolean}} DiffRow
 * @typedef {{input: string, arguments?: string, difference?: {rows: DiffRow[]}, output?: string, checker?: string, dialogue?: string, stderr?: string}} Evidence
 * @typedef {{message: string, hint: ?string, advice?: string, evidence: ?Evidence}} Details
 * @typedef {[verdict: string, cpuMs: number, limitMs: number, memoryKib: number, limitKib: number, details: ?Details]} Case
 * @typedef {{verdict: string, score: ?number, maxScore: number, fails: boolean, headline: string, source: string, message: string, cases: Case[]}} Result
 * @typedef {{name: string, id: string, late: boolean, total: ?number, maxTotal: number, results: Array<?Result>}} Author
 * @typedef {{name: string, cases: string[]}} Problem
 * @typedef {{title: string, remarks: {text: string, more: string[]}[]}} Section
 * @typedef {{title: string, circumstances: string, sections: Section[], problems: Problem[]}} Summary
 */

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {{summary: Summary, authors: Author[]}} */
const { summary, authors } = JSON.parse(find("#data").textContent ?? "");

/**
 * Strings become text nodes, never markup.
 * @param {string} tag with optional classes, as in `td.number`
 * @param {...(Node | string)} children
 */
function element(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

/** @param {?number} score */
const points = (score) => (score === null ? "–" : String(Number(score.toFixed(2))));

/** @param {number} share from 0 to 1 */
function meter(share) {
  const bar = element("i");
  bar.style.width = `${Math.min(100, 100 * share)}%`;
  return element("span.meter", bar);
}

/** @param {HTMLElement} node @param {string} verdict */
function marked(node, verdict) {
  node.dataset.verdict = verdict;
  return node;
}

/** @param {string[]} titles */
const headings = (titles) => element("tr", ...titles.map((title) => element("th", title)));

/** @param {Details} details */
function explanation({ message, hint, advice, evidence }) {
  const parts = [element("p", message)];
  if (hint) parts.push(element("p", element("b", "Hint: "), hint));
  if (advice) parts.push(element("p", element("b", "Advice: "), advice));
  if (!evidence) return parts;
  if (evidence.arguments) parts.push(element("h3", "arguments"), element("pre", evidence.arguments));
  parts.push(element("h3", "input"), element("pre", evidence.input));
  if (evidence.difference) {
    const rows = evidence.difference.rows.map((row) =>
      element(row.same ? "tr" : "tr.differs", element("td", row.expected ?? ""), element("td", row.actual ?? "")));
    parts.push(element("table.difference", headings(["expected", "got"]), ...rows));
  }
  for (const name of /** @type {const} */ (["output", "checker", "dialogue", "stderr"])) {
    const text = evidence[name];
    if (text) parts.push(element("h3", name), element("pre", text));
  }
  return parts;
}

/** @param {Author} author @param {Problem} problem @param {Result} result */
function openResult(author, problem, result) {
  const table = element("table", headings(["case", "verdict", "CPU time of limit", "memory of limit"]));
  const mebibytes = (/** @type {number} */ kib) => Number((kib / 1024).toFixed(1));
  const cases = result.cases.map((data, index) => ({ data, name: problem.cases[index] }));
  const passes = (/** @type {{data: Case}} */ { data }) => Number(data[0] === "AC" || data[0] === "SKIP");
  for (const { data, name } of cases.sort((a, b) => passes(a) - passes(b))) {
    const [verdict, cpuMs, limitMs, memoryKib, limitKib, details] = data;
    const usage = verdict === "SKIP" ? [element("td"), element("td")] : [
      element("td", meter(cpuMs / limitMs), `${cpuMs.toFixed(0)} / ${limitMs.toFixed(0)} ms`),
      element("td", meter(memoryKib / limitKib), `${mebibytes(memoryKib)} / ${mebibytes(limitKib)} MiB`),
    ];
    table.append(element("tr.case", element("td", name), element("td", marked(element("span.verdict", verdict), verdict)), ...usage));
    if (details) {
      const cell = element("td", ...explanation(details));
      cell.setAttribute("colspan", "4");
      table.append(element("tr.explained", cell));
    }
  }
  find("#result-title").textContent = `${problem.name} by ${author.name}: ${result.verdict} ${points(result.score)}/${points(result.maxScore)}`;
  find("#result-body").replaceChildren(
    element("p.quiet", [result.source, result.headline].filter(Boolean).join(": ")),
    result.message ? element("pre", result.message) : "",
    cases.length ? table : "");
  /** @type {HTMLDialogElement} */ (find("#result")).showModal();
}

/** @param {Author} author */
function gridRow(author) {
  const cells = author.results.map((result, index) => {
    if (!result) return element("td");
    const button = element("button", element("span", result.verdict), element("span", points(result.score)));
    button.addEventListener("click", () => openResult(author, summary.problems[index], result));
    return element("td", marked(button, result.verdict));
  });
  const marks = [author.id, author.late ? "late" : ""].filter(Boolean).join(", ");
  return element("tr", element("td", author.name, " ", element("span.quiet", marks)), ...cells, element("td.number", points(author.total)));
}

function showGrid() {
  const rows = authors.map((author) => ({ author, node: gridRow(author) }));
  const search = /** @type {HTMLInputElement} */ (find("#search"));
  const verdict = /** @type {HTMLSelectElement} */ (find("#verdict"));
  const refresh = () => {
    const shown = rows.filter(({ author }) =>
      `${author.name} ${author.id}`.toLowerCase().includes(search.value.trim().toLowerCase())
      && (!verdict.value || author.results.some((result) => result?.verdict === verdict.value)));
    find("#grid tbody").replaceChildren(...shown.map(({ node }) => node));
    find("#count").textContent = `${shown.length} of ${rows.length}`;
  };
  /** @param {string} tag @param {string} title @param {(a: Author, b: Author) => number} order */
  const column = (tag, title, order) => {
    const heading = element(tag, element("button", title));
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      document.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      rows.sort((a, b) => sign * order(a.author, b.author));
      refresh();
    });
    return heading;
  };
  const names = new Intl.Collator(undefined, { numeric: true });
  find("#grid thead").append(element("tr",
    column("th", "author", (a, b) => names.compare(a.name, b.name)),
    ...summary.problems.map((problem, index) =>
      column("th", problem.name, (a, b) => (a.results[index]?.score ?? -1) - (b.results[index]?.score ?? -1))),
    column("th.number", "total", (a, b) => (a.total ?? -1) - (b.total ?? -1))));
  const verdicts = new Set(authors.flatMap((author) => author.results.flatMap((result) => result?.verdict ?? [])));
  verdict.append(...[...verdicts].sort().map((code) => new Option(code)));
  search.addEventListener("input", refresh);
  verdict.addEventListener("change", refresh);
  refresh();
}

/** In tenths of the total, with full marks apart. */
function showHistogram() {
  const counts = Array.from({ length: 11 }, () => 0);
  for (const { total, maxTotal } of authors) {
    if (total !== null && maxTotal > 0) counts[Math.max(0, Math.min(10, Math.floor(10 * total / maxTotal)))] += 1;
  }
  find("#histogram").append(...counts.map((count, tenth) => {
    const bar = element("i");
    bar.style.height = `${6 * count / Math.max(1, ...counts)}rem`;
    return element("div", count ? String(count) : "", bar, element("small", `${10 * tenth}%`));
  }));
}

function showSections() {
  for (const { title, remarks } of summary.sections) {
    find("#sections").append(element("h2", title), ...remarks.map(({ text, more }) => more.length
      ? element("details", element("summary", text), element("ul", ...more.map((line) => element("li", line))))
      : element("p", text)));
  }
}

/** The hardest cases first. */
function showPassRates() {
  summary.problems.forEach((problem, place) => {
    const rates = problem.cases.map((name, index) => {
      const verdicts = authors.map((author) => author.results[place]?.cases[index]?.[0]).filter((code) => code && code !== "SKIP");
      const passed = verdicts.filter((code) => code === "AC").length;
      return { name, text: `${passed}/${verdicts.length}`, share: passed / Math.max(1, verdicts.length) };
    });
    const rows = rates.sort((a, b) => a.share - b.share).map(({ name, text, share }) =>
      element("tr", element("td", name), element("td", meter(share), text)));
    const box = element("details", element("summary", problem.name), element("table", ...rows));
    box.toggleAttribute("open", place === 0);
    find("#rates").append(box);
  });
}

find("#title").textContent = summary.title;
find("#circumstances").textContent = summary.circumstances;
showSections();
showGrid();
showHistogram();
showPassRates();
