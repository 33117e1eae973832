// The answers that need more than one key. Each resolves to null when it is dismissed.
import { byId, el, option, STATUSES } from "./page.js";
import { dropWaiting, nextKey } from "./queue.js";

/** Keys that were typed ahead go to `press`, unless the coder could not foresee the question. */
export function ask({ title, hint, content, answer, press, action = "Save", unforeseen }) {
  const dialog = byId("dialog");
  const save = el("button", { value: "save" }, action);
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const note = el("p", {}, `${hint} ${unforeseen ? dropWaiting() : ""}`);
  const form = el("form", { method: "dialog" }, el("h2", {}, title), note, ...content);
  form.append(el("div", { className: "buttons" }, save, cancel));
  dialog.replaceChildren(form);
  dialog.returnValue = "";
  dialog.showModal();
  for (let key; dialog.open && (key = nextKey());) {
    if (key === "Enter") form.requestSubmit(save);
    else if (key === "Escape") dialog.close();
    else press?.(key);
  }
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue ? answer(new FormData(form)) : null);
      dialog.replaceChildren();
    };
  });
}

/** `offers` are pairs of a text and a note on it. Each of `buttons` is an answer in one click. */
export function askText({ title, hint, offers = [], buttons = [], pattern = ".*\\S.*" }) {
  const input = el("input", { name: "text", required: true, autocomplete: "off", pattern });
  input.setAttribute("list", "offers");
  input.setAttribute("aria-label", title);
  const options = offers.map((offer) => option(...offer));
  const press = (key) => {
    if (key === "Backspace") input.value = input.value.slice(0, -1);
    else if (key.length === 1) input.value += key;
  };
  const button = (text) => {
    const onclick = () => {
      input.value = text;
      byId("dialog").close("save");
    };
    return el("button", { type: "button", onclick }, text);
  };
  input.autofocus = true;
  const row = el("div", { className: "counts" }, ...buttons.map(button));
  const content = [row, input, el("datalist", { id: "offers" }, ...options)];
  return ask({ title, hint, content, press, answer: (data) => data.get("text").trim() });
}

/** Resolves to the chosen one or, with `several`, to a list. Each has a `caption`. */
export function askChoice({ choices, several = false, reference = null, ...question }) {
  const type = several ? "checkbox" : "radio";
  const inputs = choices.map(({ checked = false }, value) =>
    el("input", { type, name: "choice", value, checked, required: !several }),
  );
  const tiles = choices.map(({ image = null, caption, note }, index) =>
    el("label", {}, image, el("span", {}, inputs[index], caption), el("small", {}, note ?? "")),
  );
  const grid = el("div", { className: choices[0].image ? "choices" : "options" }, ...tiles);
  let at = several ? 0 : Math.max(inputs.findIndex((input) => input.checked), 0);
  inputs[at].autofocus = true;
  grid.addEventListener("focusin", (event) => (at = inputs.indexOf(event.target)));

  function press(key) {
    const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
    const begins = ({ caption }) => key.length === 1 && caption.startsWith(key.toLowerCase());
    const next = inputs[key === " " ? at : step ? at + step : choices.findIndex(begins)];
    next?.focus();
    if (next && (!several || key === " ")) next.checked = !several || !next.checked;
    return next || step;
  }
  grid.onkeydown = (event) => {
    if (press(event.key)) event.preventDefault();
  };
  const answer = (data) => {
    const chosen = data.getAll("choice").map((index) => choices[index]);
    return several ? chosen : chosen[0];
  };
  return ask({ ...question, content: [reference, grid].filter(Boolean), press, answer });
}

/** For a merge of people whose `status` differs. */
export function askStatus(...people) {
  return askChoice({
    title: "What is the merged person?",
    hint: people.map(({ id, status }) => `${id} is ${STATUSES[status]}.`).join(" "),
    choices: ["person", "not_a_person", "wearer"].map((status) => ({
      status,
      caption: STATUSES[status],
      note: status === "person" ? "" : "Neither of them will count as company, on any day.",
    })),
    unforeseen: true,
  });
}
