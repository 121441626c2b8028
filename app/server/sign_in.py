"""The page that a browser gets in place of a 401. It trades the token for a cookie, so no address ever holds it."""

import base64
import hashlib

from starlette.responses import HTMLResponse

_SCRIPT = """
const [form, input, alert] = ["form", "input", "[role=alert]"].map((selector) => document.querySelector(selector));
async function signIn(token) {
  if (!/^[ -~]+$/.test(token)) return "That is not this server's token.";
  const headers = { authorization: "Bearer " + token };
  const reply = await fetch(form.dataset.session, { method: "POST", headers }).catch(() => null);
  if (!reply) return "The server does not answer.";
  if (reply.ok) return location.reload();
  const said = (await reply.json().catch(() => null))?.detail ?? `the server answered with status ${reply.status}.`;
  return said[0].toUpperCase() + said.slice(1);
}
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  alert.textContent = (await signIn(input.value.trim())) ?? "";
  input.select();
});
"""
_STYLE = """
:root { color-scheme: light dark; background: light-dark(#f7f6f3, #131617); color: light-dark(#1e2426, #e7eae9); }
* { box-sizing: border-box; margin: 0; }
form { display: grid; gap: .7rem; max-width: 24rem; margin: 20vh auto 0; padding: 1.5rem; font: .9rem/1.5 system-ui;
  border: 1px solid light-dark(#e2dfd9, #30363a); border-radius: 12px; background: light-dark(#fff, #1b1f21); }
h1 { font-size: 1.3rem; }
input, button { padding: .45rem .7rem; border: 1px solid light-dark(#bab6ad, #566066); border-radius: 8px;
  background: none; font: inherit; }
button { border: 0; background: light-dark(#14695f, #5cc9b8); color: light-dark(#fff, #0c201d); font-weight: 550; }
:focus-visible { outline: 2px solid light-dark(#14695f, #5cc9b8); outline-offset: 2px; }
small { color: light-dark(#5e676a, #9ba6a8); }
[role=alert] { color: light-dark(#b02f27, #f5938b); }
"""
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Sign in to owlsmith</title>
<style>{style}</style>
<form data-session="{session}">
<h1>Sign in to owlsmith</h1>
<label for="token">This server's token</label>
<input id="token" type="password" autocomplete="current-password" required autofocus>
<button>Sign in</button>
<small>Whoever started the server has it, in OWLSMITH_TOKEN or in the file serve.token_file.</small>
<p role="alert"></p>
</form>
<script>{script}</script>
</html>
"""


def sign_in_page(path: str) -> HTMLResponse:
    """The page for a request of this path. It names /session relatively, since a proxy may add a prefix."""
    script, style = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (_SCRIPT, _STYLE))
    policy = f"default-src 'none'; connect-src 'self'; script-src 'sha256-{script}'; style-src 'sha256-{style}'"
    page = _PAGE.format(style=_STYLE, script=_SCRIPT, session="../" * (path.count("/") - 1) + "session")
    return HTMLResponse(page, 401, {"www-authenticate": "Bearer", "content-security-policy": policy})
