// The frame around every page, and which page an address shows.

import { render } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { CollectionPage } from "./collections/collection.js";
import { CollectionsPage } from "./collections/list.js";
import { session, signOut } from "./core/api.js";
import { html } from "./core/html.js";
import { link, route } from "./core/route.js";
import { remembered, useStore } from "./core/store.js";
import { LibraryPage } from "./library/page.js";
import { UploadCount, useDropAnywhere } from "./library/uploads.js";
import { MomentPage } from "./moment/page.js";
import { IconButton } from "./parts/controls.js";
import { Empty, Toasts, attempt } from "./parts/feedback.js";
import { SearchPage, lastSearch } from "./search/page.js";
import { SignIn } from "./sign-in.js";

const PAGES = {
  search: SearchPage,
  moment: MomentPage,
  collections: CollectionsPage,
  collection: CollectionPage,
  library: LibraryPage,
};
const theme = remembered("theme", null);

function App() {
  const { page } = useStore(route);
  const chosen = useStore(theme);
  useEffect(() => void (document.documentElement.style.colorScheme = chosen ?? ""), [chosen]);
  return html`${useStore(session) && page !== "sign-in" ? html`<${Workspace} />` : html`<${SignIn} />`}<${Toasts} />`;
}

function Workspace() {
  const { page, params } = useStore(route);
  const main = useRef();
  const [crash, recover] = useErrorBoundary((error) => console.error(error));
  useDropAnywhere();
  useEffect(() => {
    recover();
    if (!main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true });
  }, [page]);

  const Page = PAGES[page];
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
        ${tab("Library", link("library"), "library")}
      </nav>
      <${UploadCount} />
      <a class="quiet" href="/docs">API</a>
      <${IconButton}
        icon="theme"
        label="Switch light and dark"
        onClick=${() => theme.set(isDark() ? "light" : "dark")}
      />
      <${IconButton} icon="leave" label="Sign out" onClick=${() => attempt(signOut)} />
    </header>
  `;
}

render(html`<${App} />`, document.getElementById("app"));
