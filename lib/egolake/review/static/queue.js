// Keys and clicks are handled one at a time, so that a key typed during a save acts on its result.
import { byId, count, el, isDialogOpen, say } from "./page.js";

const queue = [];
let isBusy = false;
let running = null;

/** `key` is given if a key asked for it, since a dialog that opens first takes the key instead. */
export async function enqueue(action, key = null) {
  queue.push({ action, key });
  showWaiting();
  if (isBusy) return;
  setBusy(true);
  while (queue.length) {
    running = queue.shift().action;
    showWaiting();
    try {
      await running();
    } catch (error) {
      say(`${error.message} ${dropWaiting()}`.trim(), "error");
    }
  }
  running = null;
  setBusy(false);
}

export const busy = () => isBusy;

/** A click handler for an action that must not be queued, since the coder has to see the page first. */
export const unlessBusy = (action) => () => isBusy || enqueue(action);

/** A button that ignores further clicks until its action has been carried out. */
export function actionButton(action, ...content) {
  const onclick = () => {
    if (!queue.some((it) => it.action === action) && running !== action) enqueue(action);
  };
  return el("button", { onclick }, ...content);
}

window.addEventListener("beforeunload", (event) => {
  if (isBusy && queue.length && !isDialogOpen()) event.preventDefault();
});

export function nextKey() {
  const key = queue[0]?.key ? queue.shift().key : null;
  showWaiting();
  return key;
}

/** For when what was typed ahead was meant for something else. Returns a sentence that says so. */
export function dropWaiting() {
  const dropped = queue.splice(0).length;
  showWaiting();
  return dropped ? `Not carried out: ${count(dropped, "later key")}.` : "";
}

function setBusy(value) {
  isBusy = value;
  document.body.ariaBusy = String(value);
}

function showWaiting() {
  const text = isBusy && queue.length ? `${count(queue.length, "key")} waiting` : "";
  byId("waiting")?.replaceChildren(text);
}
