// Draws every figure.chart with Plotly, in the page's theme. A plain script, so that a report can hold it inline.
//
// In a figure, a colour written as "var(--series-1)" (or --muted, --accent and so on) follows the theme.
// A point whose `customdata` is a path on this site leads there when clicked.
// Downloads are always drawn dark on white, for print.
(() => {
  const darkScheme = matchMedia("(prefers-color-scheme: dark)");

  function themed(figure, scheme) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.colorScheme = scheme;
    const colour = (value) => {
      probe.style.color = value;
      return getComputedStyle(probe).color;
    };
    const line = "var(--line)";
    const axis = { gridcolor: line, linecolor: line, zerolinecolor: "var(--line-strong)", automargin: true, title: { standoff: 10 } };
    const template = {
      layout: {
        font: { family: getComputedStyle(document.body).fontFamily.replaceAll('"', "'"), size: 13, color: "var(--text)" },
        paper_bgcolor: "var(--surface)",
        plot_bgcolor: "var(--surface)",
        colorway: [1, 2, 3, 4, 5, 6, 7, 8].map((number) => `var(--series-${number})`),
        margin: { l: 50, r: 20, t: 30, b: 45 },
        legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
        hovermode: "closest",
        xaxis: axis,
        yaxis: axis,
      },
    };
    const source = JSON.stringify({ data: figure.data, layout: { height: 360, ...figure.layout, template } });
    const result = JSON.parse(source, (_, value) => (typeof value === "string" && /^var\(--[\w-]+\)$/.test(value) ? colour(value) : value));
    probe.remove();
    return result;
  }

  const figureOf = (chart) => JSON.parse(chart.querySelector("script").textContent);

  async function draw(chart) {
    const plot = chart.querySelector(".chart-plot");
    const { data, layout } = themed(figureOf(chart), getComputedStyle(chart).colorScheme);
    await Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true });
    plot.on("plotly_click", ({ points }) => {
      const address = points[0].customdata;
      if (typeof address === "string" && /^\/\w/.test(address)) location.assign(address);
    });
  }

  // A chart inside a closed <details> has no width until it is opened.
  const whenShown = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      if (contentRect.width === 0) continue;
      whenShown.unobserve(target);
      draw(target);
    }
  });

  window.drawCharts = () => {
    for (const chart of document.querySelectorAll(".chart:not([data-drawn])")) {
      chart.dataset.drawn = "";
      whenShown.observe(chart);
    }
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".chart [data-format]");
    if (!button) return;
    const chart = button.closest(".chart");
    const figure = themed(figureOf(chart), "light");
    const { format } = button.dataset;
    const size = { width: Math.max(chart.clientWidth, 640), height: figure.layout.height, scale: format === "png" ? 3 : 1 };
    Plotly.downloadImage(figure, { format, filename: chart.dataset.name, ...size });
  });

  darkScheme.addEventListener("change", () => document.querySelectorAll(".chart[data-drawn]").forEach(draw));
  window.drawCharts();
})();
