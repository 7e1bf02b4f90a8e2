// Draws the chosen view of each plot.
"use strict";
{
  // Plotly's own resizing waits a moment, which leaves a figure clipped in a screenshot.
  const resizing = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const width = target.clientWidth;
      if (width && width !== target.layout.width) Plotly.relayout(target, { width });
    }
  });

  const draw = (figure) => {
    const chosen = figure.querySelector("select").selectedIndex;
    const view = JSON.parse(figure.querySelector("script").textContent)[chosen];
    figure.querySelectorAll(".legend").forEach((legend, at) => (legend.hidden = at !== chosen));
    const panels = figure.querySelector(".panels");
    for (const area of panels.querySelectorAll(".js-plotly-plot")) {
      resizing.unobserve(area);
      Plotly.purge(area);
    }
    panels.replaceChildren();
    // Every panel takes its place in the grid before any is drawn, since that sets their width.
    const areas = view.map(([title]) => {
      const panel = panels.appendChild(document.createElement("div"));
      panel.appendChild(document.createElement("h4")).textContent = title;
      return panel.appendChild(document.createElement("div"));
    });
    areas.forEach((area, at) => {
      const [, { data, layout }] = view[at];
      Plotly.newPlot(area, data, { ...layout, width: area.clientWidth }, { displayModeBar: false });
      resizing.observe(area);
    });
  };

  // One plot at a time, so that the page answers the reader in between.
  for (const figure of document.querySelectorAll("#plots figure")) {
    figure.querySelector("select").addEventListener("change", () => draw(figure));
    setTimeout(draw, 0, figure);
  }
}
