// The table of cases: a column for each axis that varies, sorted by whichever heading was clicked.
"use strict";

const pageLength = 100;
const copyRates = new Map(head.devices.map(({ id, copy }) => [id, copy]));
let sorting = null;

function textColumn(name, textOf) {
  return { name, textOf, keyOf: textOf, compare: byNumber };
}

function numberColumn(name, numberOf, format) {
  const keyOf = (one) => (Number.isFinite(numberOf(one)) && numberOf(one) > 0 ? numberOf(one) : "");
  const textOf = (one) => (keyOf(one) === "" ? "" : format(keyOf(one)));
  return { name, textOf, keyOf, compare: (a, b) => a - b, className: "number" };
}

function axisColumn(axis) {
  const keyOf = (one) => valueOf(one, axis) ?? "";
  const textOf = (one) => (axis === "n" && /^\d+$/.test(keyOf(one)) ? sizeText(Number(keyOf(one))) : keyOf(one));
  return { name: axis, textOf, keyOf, compare: byNumber };
}

/** An axis that differs only between suites tells no two cases apart. */
function varyingAxes(cases) {
  const axes = new Set();
  for (const own of groupBy(cases, (one) => one.suite).values()) {
    for (const [axis, parts] of partsByAxis(own)) if (parts.length > 1 || axis === "n") axes.add(axis);
  }
  return [...axes];
}

function columnsFor(cases) {
  // Another tool's ids have parts that name no axis.
  const rest = (one) => one.parts.slice(1).filter((part) => !axisOf[part]).map((part) => texts[part]).join("/");
  return [
    textColumn("outcome", (one) => [one.verdict || one.status, one.ratio].filter(Boolean).join(" · ")),
    textColumn("suite", (one) => texts[one.parts[0]]),
    textColumn("device", (one) => one.device),
    textColumn("case", rest),
    numberColumn("time", (one) => one.ns, duration),
    numberColumn("GB/s", (one) => one.rate, (rate) => String(gigabytes(rate))),
    numberColumn("of copy", (one) => one.rate / copyRates.get(one.device), (share) => `${Math.round(100 * share)}%`),
    // Last but one, since many axes would push the times out of sight.
    ...varyingAxes(cases).map(axisColumn),
    textColumn("remark", (one) => one.flags || one.reason.split(/[:\n]/)[0]),
  ].filter((column) => cases.some((one) => column.textOf(one) !== ""));
}

/** Cases that lack the value come last, whichever the direction. */
function sorted(cases, columns) {
  const column = columns.find(({ name }) => name === sorting?.name);
  if (!column) return cases;
  const keyed = cases.map((one) => [column.keyOf(one), one]);
  keyed.sort(([a], [b]) => (a === "") - (b === "") || sorting.direction * column.compare(a, b));
  return keyed.map(([, one]) => one);
}

/** A click shows the whole id, the reason and the replay command below the row. */
function caseRow(one, columns) {
  const row = make("tr", { className: one.isBad ? "bad" : "", tabIndex: 0 },
    ...columns.map(({ textOf, className = "" }) => make("td", { className }, textOf(one))));
  const blocks = [idOf(one), one.reason, one.replay].filter(Boolean).map((text) => make("pre", {}, text));
  const detail = make("tr", { className: "detail" }, make("td", { colSpan: columns.length }, ...blocks));
  row.onclick = () => (detail.isConnected ? detail.remove() : row.after(detail));
  row.onkeydown = ({ key }) => key === "Enter" && row.click();
  return row;
}

function showCases(cases, length = pageLength) {
  document.getElementById("cases-title").textContent = `Cases (${cases.length})`;
  const columns = columnsFor(cases);
  const heading = ({ name, className = "" }) => {
    const direction = sorting?.name === name ? sorting.direction : 0;
    const onclick = () => {
      sorting = { name, direction: direction === 1 ? -1 : 1 };
      showCases(cases);
    };
    return make("th", { className, ariaSort: ["descending", "none", "ascending"][direction + 1] },
      make("button", { type: "button", onclick }, name + [" ▼", "", " ▲"][direction + 1]));
  };
  const onclick = () => showCases(cases, length + pageLength);
  const more = cases.length > length ? [make("button", { onclick }, "Show more")] : [];
  document.getElementById("cases").replaceChildren(
    make("table", {}, make("tr", {}, ...columns.map(heading)),
      ...sorted(cases, columns).slice(0, length).map((one) => caseRow(one, columns))),
    ...more);
}
