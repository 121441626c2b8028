"""The page that a browser gets in place of a 401. It trades the token for a cookie, so no address ever holds it."""

import base64
import hashlib

from starlette.responses import HTMLResponse

_SCRIPT = """
document.querySelector("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const headers = { authorization: "Bearer " + document.querySelector("input").value.trim() };
  const reply = await fetch("/session", { method: "POST", headers }).catch(() => null);
  if (reply?.ok) location.reload();
  else document.querySelector("[role=alert]").textContent = "The server did not take that token.";
});
"""
_STYLE = """
:root { color-scheme: light dark; font: 1rem system-ui; }
form { display: grid; gap: .75rem; max-width: 22rem; margin: 20vh auto; }
input, button { font: inherit; padding: .5rem; }
"""
_PAGE = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Sign in to owlsmith</title>
<style>{_STYLE}</style>
<form>
<h1>owlsmith</h1>
<label for="token">This server's token</label>
<input id="token" type="password" autocomplete="current-password" required autofocus>
<button>Sign in</button>
<p role="alert"></p>
</form>
<script>{_SCRIPT}</script>
</html>
"""


def sign_in_page() -> HTMLResponse:
    script, style = (base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in (_SCRIPT, _STYLE))
    policy = f"default-src 'none'; connect-src 'self'; script-src 'sha256-{script}'; style-src 'sha256-{style}'"
    return HTMLResponse(_PAGE, 401, {"www-authenticate": "Bearer", "content-security-policy": policy})
