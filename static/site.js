// What any researcher's page can ask for with an attribute: data-copy, data-confirm, data-submit and charts.

document.addEventListener("click", async (event) => {
  const asking = event.target.closest("[data-confirm]");
  if (asking && !confirm(asking.dataset.confirm)) event.preventDefault();

  const copyButton = event.target.closest("[data-copy]");
  if (copyButton) {
    const field = copyButton.previousElementSibling;
    field.select();
    // The clipboard interface exists only on https and localhost.
    if (navigator.clipboard) await navigator.clipboard.writeText(field.value);
    else document.execCommand("copy");
    copyButton.textContent = "Copied";
    setTimeout(() => (copyButton.textContent = "Copy"), 2000);
  }
});

document.addEventListener("change", (event) => {
  if (event.target.closest("[data-submit]")) event.target.form?.requestSubmit();
});

function loadScript(path) {
  return new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { onload: resolve, onerror: reject });
    script.src = new URL(path, import.meta.url);
    document.head.append(script);
  });
}

// Plotly is large, so it is fetched only by a page that has a chart, and after that page is shown.
let chartsLoaded;
async function drawAnyCharts() {
  if (!document.querySelector(".chart")) return;
  chartsLoaded ??= loadScript("plotly/plotly.min.js").then(() => loadScript("charts.js"));
  try {
    await chartsLoaded;
  } catch {
    for (const plot of document.querySelectorAll(".chart-plot")) plot.textContent = "The chart could not be fetched. Reload the page.";
    return;
  }
  window.drawCharts();
}
addEventListener("load", () => setTimeout(drawAnyCharts));
document.addEventListener("htmx:afterSettle", drawAnyCharts);
