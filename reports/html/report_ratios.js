// Each implementation's speed against its peers, at each one's best shape.
"use strict";

/** Lists of ratios, by suite, device and pair of implementations. */
function ratiosOf(cases) {
  const problemOf = (one) => one.parts
    .filter((part) => !["impl", ...shapeAxesOf(one.suite)].includes(axisOf[part]?.[0])).join();
  const pairs = new Map();
  for (const problem of groupBy(cases.filter((one) => one.ns > 0), problemOf).values()) {
    const sides = [...groupBy(problem, (one) => `${valueOf(one, "impl")} on ${one.device}`)].map(([name, own]) => ({
      name, impl: valueOf(own[0], "impl"), device: own[0].device, ns: own.reduce((least, one) => Math.min(least, one.ns), Infinity),
    }));
    sides.sort((a, b) => (b.impl === "lockstep") - (a.impl === "lockstep") || byNumber(a.name, b.name));
    sides.forEach((own, index) => {
      for (const peer of sides.slice(index + 1)) {
        // A peer on the host stands against every device, and so does a contract's other language.
        const isComparable = own.device === peer.device || peer.device === "cpu" || head.contracts[problem[0].suite];
        if (own.impl === peer.impl || !isComparable) continue;
        const key = JSON.stringify([problem[0].suite, own.name, peer.name]);
        if (!pairs.has(key)) pairs.set(key, []);
        pairs.get(key).push(peer.ns / own.ns);
      }
    });
  }
  return pairs;
}

function showRatios(cases) {
  const mostRows = 60;
  const pairs = [...ratiosOf(cases)].slice(0, mostRows);
  const times = (ratio) => `${Number(ratio.toPrecision(3))}×`;
  const row = ([key, ratios]) => {
    ratios.sort((a, b) => a - b);
    const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
    return make("tr", {}, ...JSON.parse(key).map((text) => make("th", {}, text)),
      make("td", { className: mean >= 1 ? "good" : "idle" }, times(mean)),
      ...[times(ratios[0]), times(ratios.at(-1)), String(ratios.length)].map((text) => make("td", {}, text)));
  };
  const headings = ["suite", "implementation", "peer", "geometric mean", "worst", "best", "problems"];
  document.getElementById("peers").hidden = pairs.length === 0;
  document.getElementById("ratios").replaceChildren(
    make("table", {}, make("tr", {}, ...headings.map((text) => make("th", {}, text))), ...pairs.map(row)));
}
