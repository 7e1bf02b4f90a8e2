// Lists, filters and pages the misses. Text reaches the page only as text nodes.
"use strict";
{
  const PAGE_SIZE = 20;
  const MOST_MARKS = 500; // in one text
  const SEARCHED = ["title", "question", "reference", "text", "weakest", "nearest", "picked", "key",
    "change", "slices", "reason", "reply", "reading", "thinking"];
  const section = document.getElementById("misses");
  const selects = [...section.querySelectorAll("select")];
  const search = section.querySelector("input");
  const controls = [...selects, search];
  const { fields, rows, texts } = JSON.parse(section.querySelector("script").textContent);

  // A text of several lines comes as the numbers of its lines.
  const text = (number) =>
    Array.isArray(texts[number]) ? (texts[number] = texts[number].map(text).join("\n")) : texts[number];
  const misses = rows.map(([prompt, ...numbers]) => ({
    ...Object.fromEntries(fields.map((field, at) => [field, text(numbers[at])])),
    prompt, // role, content, role, content...
  }));
  let matching = misses;
  let terms = []; // of the search, as patterns
  let page = 0;

  const element = (tag, textContent, className = "") =>
    Object.assign(document.createElement(tag), { textContent, className });
  const literal = (words) => words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  const valuesOf = (miss, name) => miss[name].split("\n");
  // An exercise has nothing but its prompt. Other prompts share examples, which would match all.
  const ownPrompt = (miss) => (miss.reference ? [] : miss.prompt.map(text));

  const marked = (content, pattern, className) => {
    const parts = [];
    let end = 0;
    for (const found of content.matchAll(pattern)) {
      parts.push(content.slice(end, found.index), element("mark", found[0], className));
      end = found.index + found[0].length;
      if (parts.length >= 2 * MOST_MARKS) break;
    }
    return [...parts, content.slice(end)];
  };

  // What was searched for, or else the changed values where they stand whole: the 5 in "5 tests",
  // but not in "15" or "5:30".
  const highlighted = (content, changed = []) => {
    if (terms.some((term) => term.test(content))) {
      const longestFirst = terms.map(({ source }) => source).sort((a, b) => b.length - a.length);
      return marked(content, new RegExp(longestFirst.join("|"), "giu"), "hit");
    }
    const values = changed.filter(Boolean).map(literal).join("|");
    if (!values) return [content];
    return marked(content, new RegExp(`(?<!\\w|\\d[.,:])(?:${values})(?!\\w|[.,:]\\d)`, "g"), "");
  };

  // A text that does not fit says so, and shows the part with its first mark.
  const clipping = new ResizeObserver((entries) => {
    for (const { target: slot } of entries) {
      const [button, mark] = [slot.nextElementSibling, slot.querySelector("mark")];
      const isWhole = slot.classList.contains("whole");
      const spare = slot.scrollHeight - slot.clientHeight;
      if (mark) slot.scrollTop = mark.offsetTop - slot.offsetTop - slot.clientHeight / 3;
      slot.classList.toggle("clipped", spare - slot.scrollTop > 1);
      button.hidden = !isWhole && spare <= 1;
      button.ariaExpanded = isWhole;
      button.textContent = isWhole
        ? "Show less"
        : `Show all ${slot.textContent.length.toLocaleString("en")} characters`;
    }
  });

  const clip = (slot) => {
    const button = Object.assign(element("button", ""), { type: "button", hidden: true });
    button.addEventListener("click", () => {
      if (!slot.classList.toggle("whole")) button.scrollIntoView({ block: "nearest" });
    });
    slot.after(button);
    clipping.observe(slot);
  };

  const card = (miss) => {
    const article = section.querySelector("template").content.firstElementChild.cloneNode(true);
    const swapped = miss.kind === "swapped" ? [miss.before, miss.after] : null;
    const [before, after] = [swapped ?? [miss.before], swapped ?? [miss.after]];
    const changed = { reference: before, nearest: before, text: after, weakest: after, picked: after };
    for (const slot of article.querySelectorAll("[data-field]")) {
      const [{ field }, part] = [slot.dataset, slot.closest(".part")];
      slot.append(...(SEARCHED.includes(field) ? highlighted(miss[field], changed[field]) : [miss[field]]));
      if (!miss[field]) part?.remove();
      else if (part) clip(slot);
    }
    const prompt = article.querySelector(".prompt");
    prompt.open = !miss.reference;
    miss.prompt.map(text).forEach((part, at) => {
      const shown = prompt.appendChild(at % 2 ? element("pre", "") : element("p", "", "place"));
      shown.append(...(prompt.open ? highlighted(part) : [part]));
    });
    if (!miss.prompt.length) prompt.remove();
    for (const folded of article.querySelectorAll("details:has(.hit)")) folded.open = true;
    return article;
  };

  const show = (wanted) => {
    page = Math.max(0, Math.min(wanted, Math.ceil(matching.length / PAGE_SIZE) - 1));
    const start = page * PAGE_SIZE;
    const shown = matching.slice(start, start + PAGE_SIZE);
    const end = start + shown.length;
    clipping.disconnect();
    section.querySelector(".list").replaceChildren(...shown.map(card));
    for (const pager of section.querySelectorAll(".pager")) {
      const [status, previous, next] = pager.children;
      status.value = end ? `${start + 1}–${end} of ${matching.length}` : "No miss matches.";
      previous.disabled = page === 0;
      next.disabled = end === matching.length;
    }
  };

  // "row 12" and "ID a7" find that row alone, and not row 120 or a text that mentions 12.
  const named = (query) => {
    const [, row] = query.match(/^(?:row|item)\s*(\d+)$/i) ?? [];
    if (row) return misses.filter((miss) => Number(miss.row) === Number(row));
    const id = query.replace(/^id\s+/i, "").toLowerCase();
    const found = misses.filter(({ rowId }) => rowId && rowId.toLowerCase() === id);
    return found.length && !/^\d+$/.test(query) ? found : null;
  };

  const filter = () => {
    const query = search.value.trim();
    const ofOneRow = named(query);
    const words = ofOneRow ? [] : [...query.matchAll(/["“]([^"”]*)["”]?|\S+/g)];
    const phrases = words.map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean);
    terms = phrases.map((phrase) => new RegExp(literal(phrase), "iu"));
    const chosen = selects.filter(({ value }) => value).map(({ name, value }) => [name, value]);
    const holds = (miss, term) =>
      [...SEARCHED.map((field) => miss[field]), ...ownPrompt(miss)].some((part) => term.test(part));
    matching = (ofOneRow ?? misses).filter(
      (miss) =>
        chosen.every(([name, value]) => valuesOf(miss, name).includes(value)) &&
        terms.every((term) => holds(miss, term)),
    );
  };

  for (const select of selects) {
    const found = new Set(misses.flatMap((miss) => valuesOf(miss, select.name)));
    const options = [...found].filter(Boolean).sort().map((value) => new Option(value, value));
    select.append(new Option("all", ""), ...options);
    select.parentElement.hidden = found.size < 2 && select.name !== "outcome";
  }

  const save = remember(
    "misses",
    () => ({ page, values: controls.map(({ value }) => value) }),
    (state) => {
      controls.forEach((control, at) => (control.value = state.values[at] ?? ""));
      for (const select of selects) select.value ||= ""; // a later run may lack the value
      filter();
      show(state.page);
    },
  );
  section.querySelector(".filters").addEventListener("input", () => {
    filter();
    show(0);
    save();
  });
  for (const button of section.querySelectorAll(".pager button")) {
    button.addEventListener("click", () => {
      show(page + Number(button.value));
      const top = section.querySelector(".pager");
      const same = top.querySelector(`[value="${button.value}"]:enabled`);
      (same ?? top.querySelector("button:enabled")).focus({ preventScroll: true });
      top.scrollIntoView();
      save();
    });
  }
}
