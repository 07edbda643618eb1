// An address is #/page?params. Browsers don't send what follows the #, so no query reaches a server's log.

import { store } from "./store.js";

function read() {
  const [, page, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { page: page || "search", params: new URLSearchParams(query) };
}

export const route = store(read());
addEventListener("hashchange", () => route.set(read()));

/** The last address that was not an editor's or a sign-in link: where those two return to. */
export const lastList = store(null);
const note = ({ page }) => ["moment", "sign-in"].includes(page) || lastList.set(location.hash || "#/search");
route.listen(note);
note(route.value);

/** Empty values are left out, and a list is repeated. */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const query = String(new URLSearchParams(pairs.filter(([, each]) => each || each === 0)));
  return query && `?${query}`;
}

export const link = (page, values = {}) => `#/${page}${queryString(values)}`;

/** This page's address, with some parameters changed. */
export function linkHere(changes) {
  const { page, params } = route.value;
  return link(page, {
    ...Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)])),
    ...changes,
  });
}

export function go(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  route.set(read());
}

/** Without a step for Back to return to. */
export function replace(address) {
  history.replaceState(null, "", address);
  route.set(read());
}
