// Keeps the reader's choices in the history, so that Back and a reload both bring them back.
"use strict";
const remember = (name, read, restore) => {
  const save = () => history.replaceState({ ...history.state, [name]: read() }, "");
  // A link within the page starts an entry with no state, which takes over what is shown.
  addEventListener("popstate", () => (history.state?.[name] ? restore(history.state[name]) : save()));
  restore(history.state?.[name] ?? read());
  save();
  return save;
};
