// Keeps a coder's page from showing withheld photos, and says when the results are out of date.
import { byId, el } from "./page.js";

const CHECK_EVERY_MS = 10_000;

/** Unlike `request` it fails quietly, since the coder did not ask. */
const get = (path) =>
  fetch(`api/${path}`)
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);

/** `onWithheld` is called when the photos that are withheld may have changed. */
export async function watchLake(onWithheld = () => location.reload()) {
  const nav = document.querySelector("nav");
  setInterval(async () => {
    const now = await get("withheld");
    if (!now || now.version === nav.dataset.withheld) return;
    nav.dataset.withheld = now.version;
    onWithheld();
  }, CHECK_EVERY_MS);

  const problems = await get("problems");
  if (!problems?.length) return;
  const text = `${problems.join(" ")} The next “egolake run” brings the results up to date.`;
  if (byId("problems")) Object.assign(byId("problems"), { textContent: text, hidden: false });
  else nav.append(el("a", { className: "behind", href: "./", title: text }, "Run needed"));
}
