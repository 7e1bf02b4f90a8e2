// Draws the chosen view of each plot.
"use strict";
{
  const draw = (figure) => {
    const views = JSON.parse(figure.querySelector("script").textContent);
    const view = views[figure.querySelector("select").selectedIndex];
    const panels = figure.querySelector(".panels");
    panels.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
    panels.replaceChildren();
    // Every panel takes its place in the grid before any is drawn, since that sets their width.
    const areas = view.map(([title, { layout }]) => {
      const panel = panels.appendChild(document.createElement("div"));
      panel.appendChild(document.createElement("h4")).textContent = title;
      const area = panel.appendChild(document.createElement("div"));
      area.style.height = `${layout.height}px`;
      return area;
    });
    view.forEach(([, { data, layout }], index) => {
      const config = { displayModeBar: false, responsive: true };
      Plotly.newPlot(areas[index], data, { ...layout, height: undefined }, config);
    });
  };

  // One plot at a time, so that the page answers the reader in between.
  for (const figure of document.querySelectorAll("#plots figure")) {
    figure.querySelector("select").addEventListener("change", () => draw(figure));
    setTimeout(draw, 0, figure);
  }
}
