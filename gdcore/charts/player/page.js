// A page of its own: the same player and charts as the dashboard's, from the `show` above.

for (const name of ["player", "sums"]) {
  const data = Uint8Array.from(atob(show[name]), (letter) => letter.charCodeAt(0));
  if (data.length) mount({ parentElement: document.getElementById(name), data });
}

const config = { font: "sans-serif", view: { stroke: null }, axis: { domain: false, ticks: false, gridColor: "#e6eaf1" } };
const places = Object.keys(show.specs).map((name) => Object.assign(document.createElement("div"), { className: `chart-${name}` }));
document.getElementById("charts").append(...places);
Object.values(show.specs).forEach(async (spec, k) => {
  const { view } = await vegaEmbed(places[k], spec, { actions: false, renderer: "svg", config });
  new ResizeObserver(([{ contentRect: box }]) => box.width && view.width(box.width).height(Math.min(box.height, 1.25 * box.width)).runAsync()).observe(places[k]);
});
