// What every page uses: elements, requests and messages.

export const byId = (id) => document.getElementById(id);

/** Strings become text nodes, so a study's own names are never read as HTML. */
export function el(tag, { style = {}, dataset = {}, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const [name, value] of Object.entries(style)) node.style.setProperty(name, value);
  Object.assign(node.dataset, dataset);
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

export const option = (value, text = value) => el("option", { value }, text);
export const keyHint = (keys, text) => el("span", {}, el("kbd", {}, keys), text);

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
export const percent = (share) => (share === null ? "" : `${Math.floor(100 * share)}%`);
export const STATUSES = {
  person: "a real person",
  portrait: "a portrait",
  not_a_person: "not a person",
  wearer: "the wearer",
};
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
export const words = (value) => value.replaceAll("_", " ");
export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;

export function dayName(day) {
  const style = { weekday: "short", day: "numeric", month: "short", year: "numeric" };
  return new Date(day).toLocaleDateString("en-GB", { ...style, timeZone: "UTC" });
}

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** `tone` is error, waiting, or nothing for good news. */
export function say(text, tone = "") {
  Object.assign(byId("message"), { textContent: text, title: text, className: tone });
}

const TIMEOUT_MS = 60_000;
const PAUSES_MS = [200, 1000, 2000, 4000, 8000];

/** Asks until a reply comes. The key lets the server know a repeat from a new entry. */
export async function request(path, query = {}, body = undefined) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json", "Idempotency-Key": crypto.randomUUID() },
    body: JSON.stringify(body),
  };
  for (const [repeats, pause] of [0, ...PAUSES_MS].entries()) {
    if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
    let response, answer;
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      response = await fetch(address(`api/${path}`, query), { ...options, signal });
      answer = await response.json();
    } catch {
      say("No reply yet; asking again…", "waiting");
      continue;
    }
    if (response.ok) return answer;
    // A server that failed, or was restarted after a lost reply, cannot say what was stored.
    const isRefusal = response.status < 500 && !(repeats && response.status === 403);
    throw Object.assign(new Error(answer.error), { isRefusal });
  }
  throw new Error("egolake review does not answer. Is it still running?");
}

/** A request that changes the lake. Its error says whether anything was stored. */
export async function save(path, query, body) {
  say("Saving…", "waiting");
  return request(path, query, body).catch((error) => {
    const outcome = error.isRefusal ? "Not saved." : "It is not known if this was saved.";
    throw Object.assign(error, { message: `${outcome} ${error.message}` });
  });
}

/** The ids of the sensitive photos that the coder has clicked on this page. */
const uncovered = new Set();
export const uncovering = (id) => (uncovered.has(id) ? { uncover: true } : {});

/** `size` is small or large. With a `box`, it is the address of that face. */
export const photoAddress = ({ participant, id, box, placeholder }, size = "large") =>
  placeholder ??
  address(`photo/${id}`, { participant, ...(box ? { box } : { size }), ...uncovering(id) });

/** The server sends cover.svg in place of a sensitive photo. Only its size tells the page so. */
export const isCover = (node) => node.naturalWidth === 1204 && node.naturalHeight === 903;

const photoIn = (image) => image.src.match(/\/photo\/(\w+)\?/)?.[1];

function uncover(id) {
  uncovered.add(id);
  for (const image of document.images)
    if (photoIn(image) === id && isCover(image)) image.src += "&uncover=true";
}

export function faceImage(participant, face) {
  const src = photoAddress({ participant, id: face.photo, box: face.box });
  return el("img", { loading: "lazy", className: "face", alt: "", src });
}

/** Also stops its picture loading, or fast scrolling would leave a queue of requests behind. */
export function discard(node) {
  node?.querySelector("img")?.removeAttribute("src");
  node?.remove();
}

const SLIP_PIXELS = 5;
const distance = (from, to) => Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY);

/** Follows a pressed pointer until it is released. A slip of a few pixels is a click, not a drag. */
export function drag(event, { onMove, onEnd = () => {} }) {
  const node = event.currentTarget;
  let hasMoved = false;
  event.preventDefault();
  event.stopPropagation();
  node.setPointerCapture(event.pointerId);
  node.onpointermove = (moved) => {
    hasMoved ||= distance(event, moved) >= SLIP_PIXELS;
    if (hasMoved) onMove(moved);
  };
  node.onlostpointercapture = () => {
    node.onpointermove = node.onlostpointercapture = null;
    onEnd();
  };
}

// A click on a cover shows the photo. A drag or a Shift-click selects it unseen.
let pressed = null;
document.addEventListener(
  "pointerdown",
  (event) => (pressed = isCover(event.target) && !event.shiftKey ? event : null),
  true,
);
document.addEventListener(
  "click",
  (event) => {
    const down = pressed;
    pressed = null;
    if (!down || distance(down, event) >= SLIP_PIXELS) return;
    event.preventDefault();
    event.stopPropagation();
    uncover(photoIn(down.target));
  },
  true,
);

// A double click counts once, even if its first click put another button under the pointer.
document.addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

// A clicked button must not keep the focus, or Enter would press it again.
document.addEventListener("mousedown", (event) => {
  if (event.target.closest("button") && !event.target.closest("dialog")) event.preventDefault();
});

export const isDialogOpen = () => document.querySelector("dialog[open]") !== null;

/** The handler gets a letter in lower case. Dialogs and the browser keep their own keys. */
export function onKey(handle) {
  document.addEventListener("keydown", (event) => {
    if (isDialogOpen() || event.ctrlKey || event.metaKey || event.altKey) return;
    handle(event.key.length === 1 ? event.key.toLowerCase() : event.key, event);
  });
}
