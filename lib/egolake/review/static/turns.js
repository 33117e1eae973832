// Keys and clicks are handled in turn, so that what is typed during a save meets what follows it.
import { byId, count, say } from "./page.js";

const queue = [];
let isBusy = false;

/** `key` is given if a key asked for it, since a dialog that opens first takes the key instead. */
export async function inTurn(action, key = null) {
  queue.push({ action, key });
  showWaiting();
  if (isBusy) return;
  setBusy(true);
  while (queue.length) {
    const { action } = queue.shift();
    showWaiting();
    try {
      await action();
    } catch (error) {
      say(`${error.message} ${dropWaiting()}`.trim(), "error");
    }
  }
  setBusy(false);
}

export const busy = () => isBusy;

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
  byId("waiting").textContent =
    isBusy && queue.length ? `${count(queue.length, "key")} waiting` : "";
}
