// Draws each figure once it is shown, and switches the plots between tasks.
"use strict";
{
  const draw = (area) => {
    const width = area.clientWidth;
    if (!width || width === area.layout?.width) return;
    const { data, layout } = JSON.parse(area.nextElementSibling.textContent);
    Plotly.react(area, data, { ...layout, width }, { displayModeBar: false });
  };
  // One figure at a time, so that the page answers the reader in between.
  const sizes = new ResizeObserver((all) => all.forEach(({ target }) => setTimeout(draw, 0, target)));
  for (const area of document.querySelectorAll(".area")) sizes.observe(area);

  const select = document.querySelector("#plots select");
  if (select) {
    const show = (task) => {
      if ([...select.options].some(({ value }) => value === task)) select.value = task;
      const views = document.querySelectorAll("#plots .view");
      views.forEach((view, at) => (view.hidden = at !== select.selectedIndex));
    };
    const save = remember("task", () => select.value, show);
    select.addEventListener("change", () => {
      show(select.value);
      save();
    });
  }
}
