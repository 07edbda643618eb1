import { useEffect, useState } from "preact/hooks";
import { resumeSession, session, signIn, singleSignOn } from "./core/api.js";
import { useAction, useTitle } from "./core/hooks.js";
import { html } from "./core/html.js";
import { link, replace, route } from "./core/route.js";
import { remembered, useStore } from "./core/store.js";
import { Field, onSubmit } from "./parts/controls.js";
import { Loading, Problem } from "./parts/feedback.js";

// A link that someone shared, kept while its reader goes to fetch a sign-in link.
const wanted = remembered("wanted", null, sessionStorage);

const SSO_FAILED = new Error("Single sign-on didn't work. Try again, or ask whoever runs GRAB.");

/** Stands in for any page until there is a session, so a shared address survives signing in. */
export function SignIn() {
  const { page, params } = useStore(route);
  const [asking, setAsking] = useState(false);
  const [ssoFailed] = useState(page === "sign-in" && params.has("failed")); // the address is about to change
  const hasSso = useStore(singleSignOn);
  const enter = useAction(async (credentials) => {
    try {
      // A link that is opened a second time is spent, but its session may well be live.
      if (!(await resumeSession()) && credentials) await signIn(credentials);
    } finally {
      setAsking(true);
      if (route.value.page === "sign-in") replace(wanted.value ?? link("search"));
      wanted.set(session.value ? null : location.hash);
    }
  });
  const code = page === "sign-in" && params.get("code");
  useTitle("Sign in");
  useEffect(() => {
    if (page === "sign-in" || !asking) enter.run(code && { code });
  }, [page, code]);

  if (!asking) return html`<main><${Loading} /></main>`;
  return html`
    <main class="sign-in">
      <form class="panel" onSubmit=${onSubmit(enter.run)}>
        <h1 class="brand"><img src="/app/icon.svg" alt="" />Sign in to GRAB</h1>
        <${Problem} error=${ssoFailed && !enter.error && SSO_FAILED} />
        ${hasSso && html`<a class="button primary" href="/session/sso" onClick=${() => wanted.set(location.hash)}>Use single sign-on</a>`}
        <p class="soft">
          ${hasSso ? "Or open" : "Open"} the link that <code>grab serve</code> or <code>grab link</code> prints, or
          paste a key.
        </p>
        <${Field} label="Key"
          ><input name="key" type="password" autocomplete="current-password" required autofocus=${!hasSso}
        /><//>
        <${Problem} error=${enter.error} />
        <button class=${hasSso ? "" : "primary"} disabled=${enter.busy}>Sign in</button>
      </form>
    </main>
  `;
}
