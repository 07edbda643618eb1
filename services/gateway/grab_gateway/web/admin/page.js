import { useTitle } from "../core/hooks.js";
import { html } from "../core/html.js";
import { mayAdminister } from "../core/me.js";
import { link } from "../core/route.js";
import { Tabs } from "../parts/controls.js";
import { Empty } from "../parts/feedback.js";
import { Audit } from "./audit.js";
import { Keys } from "./keys.js";
import { Libraries } from "./libraries.js";
import { Sources } from "./sources.js";
import { Webhooks } from "./webhooks.js";

const SECTIONS = [
  ["libraries", "Libraries", Libraries],
  ["keys", "Keys", Keys],
  ["sources", "Sources", Sources],
  ["webhooks", "Webhooks", Webhooks],
  ["audit", "Audit log", Audit],
];

export function AdminPage({ params }) {
  const [shown, title, Section] = SECTIONS.find(([name]) => name === params.get("section")) ?? SECTIONS[0];
  useTitle(title);
  if (!mayAdminister()) return html`<${Empty} icon="lock" title="This page is for admins" />`;
  const tabs = SECTIONS.map(([section, text]) => [text, link("admin", { section }), section === shown]);
  return html`
    <header class="row">
      <h1>Admin</h1>
      <${Tabs} label="Section" tabs=${tabs} />
    </header>
    <${Section} params=${params} />
  `;
}
