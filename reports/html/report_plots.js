// Throughput, as lines against size or as bars, and heat maps of shapes, which are tables.
"use strict";

const shapeAxes = ["wg", "items", "algo", "path"];
const colours = ["#1f6feb", "#d1242f", "#1a7f37", "#8250df", "#bf8700", "#0a9396", "#bf3989", "#57606a"];
const mostPlots = 12;
const gigabytes = (rate) => Number((rate / 1e9).toPrecision(3));
let charts = [];

/** Names a case by the axes that vary among `cases`, other than `ignored`. */
function labeller(cases, ignored) {
  const varying = new Set();
  for (const [axis, parts] of partsByAxis(cases)) {
    if (parts.length > 1 && !ignored.includes(axis)) parts.forEach((part) => varying.add(part));
  }
  return (one) => one.parts.filter((part) => varying.has(part)).map((part) => texts[part]).join(" ");
}

/** The axes that choose how a case is computed. A contract's are `wg` and its kernels' parameters. */
const shapeAxesOf = (suite) => head.contracts[suite] ?? shapeAxes;
const bestRate = (cases) => cases.reduce((most, one) => Math.max(most, one.rate), 0);
const sizeAxisChosen = new Map();

/** The axes that could be a suite's size, the one with the most values first. */
function sizeAxesOf(suite, cases) {
  if (!head.contracts[suite]) return ["n"];
  const isSize = ([axis, parts]) =>
    !shapeAxesOf(suite).includes(axis) && parts.every((part) => /^[1-9]\d*$/.test(axisOf[part][1]));
  return [...partsByAxis(cases)].filter(isSize).sort((a, b) => b[1].length - a[1].length).map(([axis]) => axis);
}

function seriesOf(suite, cases, sizeAxis) {
  const labelOf = labeller(cases, [sizeAxis, "acc", ...shapeAxesOf(suite)]);
  const series = [...groupBy(cases, (one) => `${one.device} ${labelOf(one)}`)].map(([label, members]) => {
    const bySize = [...groupBy(members, (one) => Number(valueOf(one, sizeAxis) ?? 1))];
    const data = bySize.map(([n, some]) => ({ x: Math.log2(n), y: bestRate(some) / 1e9 }));
    return { label, device: members[0].device, data: data.sort((a, b) => a.x - b.x) };
  });
  return series.sort((a, b) => b.data.length - a.data.length);
}

/** A bar for each point. These are not drawn by Chart.js, which cuts long labels off. */
function barsOf(series, sizeAxis) {
  const mostBars = 40;
  const highest = Math.max(...series.map(({ data }) => data[0].y));
  const row = ({ label, data: [{ x, y }] }) => make("tr", {},
    make("th", {}, `${label} ${sizeAxis ? `${sizeAxis}=${sizeText(Math.round(2 ** x))}` : ""}`),
    make("td", {}, make("div", { className: "bar", style: `width: ${(100 * y) / highest}%` })),
    make("td", {}, `${gigabytes(y * 1e9)} GB/s`));
  return [make("table", { className: "bars" }, ...series.slice(0, mostBars).map(row)),
          series.length > mostBars ? `Filter to see ${series.length - mostBars} more.` : ""];
}

function linesOf(suite, series, sizeAxis) {
  const datasets = series.slice(0, colours.length).map(({ label, data }, index) => ({
    label, data, showLine: true, borderWidth: 2, pointRadius: data.length > 100 ? 0 : 3,
    borderColor: colours[index], backgroundColor: colours[index],
  }));
  const points = datasets.flatMap(({ data }) => data);
  const highest = points.reduce((most, { y }) => Math.max(most, y), 0);
  const ends = datasets.flatMap(({ data }) => [data[0].x, data.at(-1).x]);
  const span = [Math.ceil(Math.min(...ends)) - 1, Math.floor(Math.max(...ends)) + 1];
  for (const device of head.devices.filter(({ copy }) => copy > 0)) {
    // A ceiling takes the colour of its device's first line. One far above the data would flatten it.
    const colour = colours[series.findIndex((line) => line.device === device.id)];
    if (!colour || device.copy / 1e9 > 1.5 * highest) continue;
    datasets.push({
      label: `${device.id} copy`, data: span.map((x) => ({ x, y: device.copy / 1e9 })), showLine: true,
      borderColor: colour, backgroundColor: "transparent", borderDash: [6, 4], borderWidth: 1.5, pointRadius: 0,
    });
  }
  const canvas = make("canvas", { role: "img", ariaLabel: `Throughput of ${suite} by size` });
  const describe = ({ dataset, raw }) =>
    `${dataset.label}: ${gigabytes(raw.y * 1e9)} GB/s at ${sizeText(Math.round(2 ** raw.x))}`;
  const plot = make("div", { className: "plot" }, canvas);
  charts.push(new Chart(canvas, {
    type: "scatter",
    data: { datasets },
    options: {
      animation: false, maintainAspectRatio: false, parsing: false,
      scales: {
        x: {
          min: span[0],
          max: span[1],
          title: { display: true, text: sizeAxis },
          ticks: { precision: 0, includeBounds: false, callback: (x) => `2^${x}` },
        },
        y: { beginAtZero: true, title: { display: true, text: "GB/s" } },
      },
      plugins: { legend: { display: false }, tooltip: { callbacks: { label: describe } } },
    },
  }));
  const key = ({ label, borderColor, borderDash }) =>
    make("li", {}, make("i", { style: `border-top: 3px ${borderDash ? "dashed" : "solid"} ${borderColor}` }), label);
  return [plot, make("ul", { className: "legend" }, ...datasets.map(key))];
}

function chartCard(suite, cases) {
  const axes = sizeAxesOf(suite, cases);
  const sizeAxis = axes.includes(sizeAxisChosen.get(suite)) ? sizeAxisChosen.get(suite) : axes[0];
  const series = seriesOf(suite, cases, sizeAxis);
  const [lines, lone] = [true, false].map((isLine) => series.filter(({ data }) => data.length > 1 === isLine));
  const hidden = lines.length - colours.length;
  const onchange = ({ target }) => {
    sizeAxisChosen.set(suite, target.value);
    refresh();
  };
  const choice = make("label", {}, "size ", make("select", { onchange },
    ...axes.map((axis) => make("option", { selected: axis === sizeAxis }, axis))));
  const hasCharts = typeof Chart !== "undefined";
  return make("div", { className: "card" },
    make("h3", {}, suite + (hidden > 0 ? ` (filter to see ${hidden} more lines)` : "")),
    axes.length > 1 ? choice : "",
    ...(lines.length === 0 ? [] : hasCharts ? linesOf(suite, lines, sizeAxis) : ["This Lockstep was built without Chart.js."]),
    ...(lone.length === 0 ? [] : barsOf(lone, sizeAxis)));
}

function showCharts(cases) {
  charts.splice(0).forEach((chart) => chart.destroy());
  const timed = cases.filter((one) => one.rate > 0 && (head.contracts[one.suite] || Number(valueOf(one, "n")) > 0));
  document.getElementById("throughput").hidden = timed.length === 0;
  document.getElementById("charts").replaceChildren(
    ...[...groupBy(timed, (one) => one.suite)].slice(0, mostPlots).map(([suite, own]) => chartCard(suite, own)));
}

function heatCell(cases, best) {
  if (!cases) return make("td", {});
  const failed = cases.filter((one) => one.isBad).length;
  if (failed > 0) return make("td", { className: "bad" }, `${failed} ✗`);
  const rate = bestRate(cases);
  const passed = cases.some((one) => one.status === "pass");
  if (rate === 0) return make("td", { className: passed ? "good" : "idle" }, passed ? "✓" : "–");
  const cell = make("td", {}, String(gigabytes(rate)));
  cell.style.background = `hsl(212 85% ${97 - 42 * (rate / best) ** 2}%)`;
  return cell;
}

/** Speeds are those of the one problem that was timed at the most shapes. Failures all show. */
function heatMap(title, cases) {
  const timed = cases.filter((one) => one.rate > 0);
  const labelOf = labeller(timed, shapeAxesOf(cases[0].suite));
  const [label, chosen] = [...groupBy(timed, labelOf)]
    .reduce((most, group) => (group[1].length >= most[1].length ? group : most), ["", []]);
  const hasSpeeds = chosen.length > 1;
  const shown = hasSpeeds ? chosen.concat(cases.filter((one) => one.isBad))
                          : cases.map((one) => ({ ...one, rate: 0 }));
  const cells = groupBy(shown, (one) => `${one.wg} ${one.items}`);
  if (cells.size < 2) return [];
  const mostSides = 64;
  const sides = (side) => [...new Set(shown.map((one) => one[side]))].sort(byNumber).slice(0, mostSides);
  const columns = sides("items");
  const best = bestRate(chosen);
  const line = (wg) => make("tr", {}, make("th", {}, wg),
    ...columns.map((items) => heatCell(cells.get(`${wg} ${items}`), best)));
  return make("div", { className: "card" }, make("h3", {}, hasSpeeds ? `${title} ${label}, GB/s` : title),
    make("table", {},
      make("tr", {}, make("th", {}, "wg \\ items"), ...columns.map((items) => make("th", {}, items || "1"))),
      ...sides("wg").map(line)));
}

function showHeatMaps(cases) {
  const shaped = cases.filter((one) => /^\d/.test(one.wg));
  const groups = groupBy(shaped, (one) => `${one.suite} on ${one.device} (${valueOf(one, "impl")})`);
  const maps = [...groups].flatMap(([title, own]) => heatMap(title, own)).slice(0, mostPlots);
  document.getElementById("heat").replaceChildren(...maps);
  document.getElementById("shapes").hidden = maps.length === 0;
}
