// The start of every page's header: links to the pages, and whether the results are up to date.
import { byId, el, request, signature } from "./page.js";

const CHECK_EVERY_MS = 10_000;

/**
 * Resolves to the session. `onWithheld` is called when other photos may be withheld than when the
 * page was drawn, so that a page that is left open stops showing them.
 */
export async function drawHeader({ onWithheld = () => location.reload() } = {}) {
  const session = await request("session");
  const links = session.links.map(({ path, text }) => {
    const link = el("a", { href: `./${path}` }, text);
    if (link.pathname === location.pathname) link.ariaCurrent = "page";
    return link;
  });
  const nav = el("nav", {}, ...links);
  document.querySelector("header").prepend(nav);
  if (byId("coder")) byId("coder").textContent ||= signature(session);

  let withheld = String(session.withheld);
  setInterval(async () => {
    const now = await get("session");
    if (!now || String(now.withheld) === withheld) return;
    withheld = String(now.withheld);
    onWithheld();
  }, CHECK_EVERY_MS);
  get("freshness").then((freshness) => {
    if (freshness?.problems.length) warn(nav, freshness.problems);
    if (freshness?.uncovered && byId("uncovered")) {
      const textContent = `Bathrooms, undressing and mirrors are not covered: ${freshness.uncovered}.`;
      Object.assign(byId("uncovered"), { textContent, hidden: false });
    }
  });
  return session;
}

/** Unlike `request` it fails quietly, since the coder did not ask. */
const get = (path) =>
  fetch(`api/${path}`)
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);

function warn(nav, problems) {
  const text = `${problems.join(" ")} The next “egolake run” brings the results up to date.`;
  if (byId("problems")) Object.assign(byId("problems"), { textContent: text, hidden: false });
  else nav.append(el("a", { className: "behind", href: "./", title: text }, "Run needed"));
}
