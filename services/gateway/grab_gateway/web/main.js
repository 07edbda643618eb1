// The frame around every page, and which page an address shows.

import { render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { AdminPage } from "./admin/page.js";
import { CollectionPage } from "./collections/collection.js";
import { CollectionsPage } from "./collections/list.js";
import { session, signOut } from "./core/api.js";
import { useLoad } from "./core/hooks.js";
import { html } from "./core/html.js";
import { loadMe, mayAdminister, me } from "./core/me.js";
import { link, route } from "./core/route.js";
import { remembered, useStore } from "./core/store.js";
import { LibraryPage } from "./library/page.js";
import { AskLibrary, UploadCount, useDropAnywhere } from "./library/uploads.js";
import { MomentPage } from "./moment/page.js";
import { IconButton } from "./parts/controls.js";
import { Empty, Loading, Problem, Toasts, attempt } from "./parts/feedback.js";
import { SearchPage, lastSearch } from "./search/page.js";
import { SignIn } from "./sign-in.js";

const PAGES = {
  search: SearchPage,
  moment: MomentPage,
  collections: CollectionsPage,
  collection: CollectionPage,
  library: LibraryPage,
  admin: AdminPage,
};
const theme = remembered("theme", null);

function App() {
  const { page } = useStore(route);
  const chosen = useStore(theme);
  useEffect(() => void (document.documentElement.style.colorScheme = chosen ?? ""), [chosen]);
  return html`${useStore(session) && page !== "sign-in" ? html`<${SignedIn} />` : html`<${SignIn} />`}<${Toasts} />`;
}

function SignedIn() {
  // The token changes when another tab signs in, perhaps as someone else.
  const { data, error, reload } = useLoad(loadMe, [useStore(session)]);
  if (data) return html`<${Workspace} />`;
  return html`<main>${error ? html`<${Problem} error=${error} retry=${reload} />` : html`<${Loading} />`}</main>`;
}

function NoLibrary() {
  return html`<${Empty} icon="lock" title="You have no library yet">
    ${me.value.runs_installation ? html`<a class="button primary" href=${link("admin")}>Create one</a>` : html`<p>Ask an admin to give you access to one, and then sign in again.</p>`}
  <//>`;
}

function Workspace() {
  const { libraries } = useStore(me);
  const { page, params } = useStore(route);
  const main = useRef();
  const [crash, recover] = useErrorBoundary((error) => console.error(error));
  useDropAnywhere();
  useEffect(() => {
    recover();
    if (!main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true });
  }, [page]);

  const Page = libraries.length || (page === "admin" && mayAdminister()) ? PAGES[page] : NoLibrary;
  const home = html`<a class="button primary" href=${link("search")}>Go to search</a>`;
  return html`
    <${Header} page=${page} />
    <main ref=${main} tabindex="-1" class=${page}>
      ${
        crash
          ? html`<${Empty} icon="alert" title="This page has stopped working">Reload it to carry on. ${home}<//>`
          : Page
            ? html`<${Page} params=${params} />`
            : html`<${Empty} icon="search" title="There is no such page">${home}<//>`
      }
    </main>
    <${AskLibrary} />
  `;
}

function Header({ page }) {
  const tab = (name, href, ...pages) =>
    html`<a href=${href} aria-current=${pages.includes(page) ? "page" : null}>${name}</a>`;
  const isDark = () => (theme.value ? theme.value === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  return html`
    <header class="top">
      <a class="brand" href=${link("search")}><img src="/app/icon.svg" alt="" />GRAB</a>
      <nav aria-label="Main">
        ${tab("Search", useStore(lastSearch), "search", "moment")}
        ${tab("Collections", link("collections"), "collections", "collection")}
        ${tab("Library", link("library"), "library")} ${mayAdminister() && tab("Admin", link("admin"), "admin")}
      </nav>
      <${UploadCount} />
      <a class="quiet" href="/docs">API</a>
      <${IconButton}
        icon="theme"
        label="Switch light and dark"
        onClick=${() => theme.set(isDark() ? "light" : "dark")}
      />
      <span class="name who" title="Signed in as ${me.value.name}"
        ><span class="soft">Signed in as </span>${me.value.name}</span
      >
      <${IconButton} icon="leave" label="Sign out" onClick=${() => attempt(signOut)} />
    </header>
  `;
}

render(html`<${App} />`, document.getElementById("app"));
