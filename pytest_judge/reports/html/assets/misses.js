// Lists, filters and pages the misses. Text reaches the page only as text nodes.
"use strict";
{
  const PAGE_SIZE = 20;
  const section = document.getElementById("misses");
  const selects = [...section.querySelectorAll("select")];
  const search = section.querySelector("input");
  const { fields, rows, texts } = JSON.parse(section.querySelector("script").textContent);

  // A text of several lines comes as the numbers of its lines, which are earlier entries.
  texts.forEach((entry, number) => {
    if (Array.isArray(entry)) texts[number] = entry.map((line) => texts[line]).join("\n");
  });
  const lowered = texts.map((text) => text.toLowerCase());
  const misses = rows.map(([prompt, ...numbers]) => ({
    ...Object.fromEntries(fields.map((field, at) => [field, texts[numbers[at]]])),
    prompt: prompt.map((number) => texts[number]), // role, content, role, content...
    numbers: [...prompt, ...numbers],
  }));
  let matching = misses;
  let page = 0;

  const element = (tag, textContent, className = "") =>
    Object.assign(document.createElement(tag), { textContent, className });

  // Marks a value only where it stands whole: the 5 in "5 tests", but not in "15" or "5:30".
  const marked = (text, values) => {
    const literals = values.filter(Boolean).map((v) => v.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    if (!literals.length) return [text];
    const whole = new RegExp(`(?<!\\w|\\d[.,:])(${literals.join("|")})(?!\\w|[.,:]\\d)`);
    return text.split(whole).map((part, at) => (at % 2 ? element("mark", part) : part));
  };

  const card = (miss) => {
    const article = section.querySelector("template").content.firstElementChild.cloneNode(true);
    const swapped = miss.kind === "swapped" ? [miss.before, miss.after] : null;
    const [before, after] = [swapped ?? [miss.before], swapped ?? [miss.after]];
    const highlights = { reference: before, text: after, picked: after };
    const shown = { ...miss };
    for (const option of ["picked", "key"]) {
      if (miss.text && miss[option] === miss.text) shown[option] = "(the text above)";
    }
    for (const slot of article.querySelectorAll("[data-field]")) {
      const { field } = slot.dataset;
      if (shown[field]) slot.append(...marked(shown[field], highlights[field] ?? []));
      else slot.parentElement.remove();
    }
    article.querySelector(".place").textContent =
      [miss.model, miss.task, miss.framing, miss.place].join(" · ");
    article.querySelector(".reply").textContent = miss.reply;
    const prompt = article.querySelector(".prompt");
    prompt.append(
      ...miss.prompt.map((part, at) => (at % 2 ? element("pre", part) : element("p", part, "place"))),
    );
    prompt.open = !miss.reference; // an exercise has nothing else to show
    return article;
  };

  const show = () => {
    const start = page * PAGE_SIZE;
    const shown = matching.slice(start, start + PAGE_SIZE);
    const end = start + shown.length;
    section.querySelector(".list").replaceChildren(...shown.map(card));
    for (const pager of section.querySelectorAll(".pager")) {
      const [status, previous, next] = pager.children;
      status.value = end ? `${start + 1}–${end} of ${matching.length}` : "No miss matches.";
      previous.disabled = page === 0;
      next.disabled = end === matching.length;
    }
  };

  const filter = () => {
    const words = search.value.trim().toLowerCase();
    const holds = lowered.map((text) => text.includes(words));
    const chosen = selects.map(({ name, value }) => [name, value]).filter(([, value]) => value);
    matching = misses.filter(
      (miss) =>
        chosen.every(([name, value]) => miss[name] === value) &&
        miss.numbers.some((number) => holds[number]),
    );
    page = 0;
    show();
  };

  for (const select of selects) {
    const values = [...new Set(misses.map((miss) => miss[select.name]))].filter(Boolean).sort();
    select.append(new Option("all", ""), ...values.map((value) => new Option(value, value)));
    select.addEventListener("change", filter);
  }
  search.addEventListener("input", filter);
  for (const button of section.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      page += Number(button.value);
      show();
      section.querySelector(".filters").scrollIntoView();
    });
  }
  filter();
}
