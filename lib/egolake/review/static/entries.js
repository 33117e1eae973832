// Saves a page's entries, and undoes those that this tab has made.
import { save, say } from "./page.js";

export class Entries {
  /**
   * `where` names the participant, and the day if the page shows one. `reload(body)` draws the page
   * again after a save. `isListed(id)` says whether an entry whose undo was refused still exists.
   */
  constructor(where, reload, isListed = () => false) {
    Object.assign(this, { where, reload, isListed });
    this.key = `entries of ${where.participant} ${where.day}`;
  }

  /** This tab's entries, oldest first. They outlive a reload. */
  get #ids() {
    return JSON.parse(sessionStorage.getItem(this.key) ?? "[]");
  }

  #remember(added, removed) {
    const ids = [...this.#ids, added].filter((id) => id && id !== removed);
    sessionStorage.setItem(this.key, JSON.stringify(ids));
  }

  /** Resolves to the entry's id, which is empty if there was nothing to store. */
  async enter(path, body) {
    const { entry, message } = await save(path, this.where, body).catch(async (error) => {
      if (error.isRefusal) await this.reload().catch(() => {});
      throw error;
    });
    this.#remember(entry, body.entry);
    await this.reload(body).catch((error) => {
      throw new Error(`Saved, but the page is out of date. ${error.message}`);
    });
    say(message);
    return entry;
  }

  /** Without an id it undoes this tab's latest entry or, if that fails, nothing. */
  async undo(entry = this.#ids.at(-1)) {
    if (!entry) throw new Error("This tab has entered nothing here that it could undo.");
    await this.enter("undo", { entry }).catch((error) => {
      if (error.isRefusal && !this.isListed(entry)) this.#remember(null, entry);
      throw error;
    });
  }
}
