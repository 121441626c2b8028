// Signing out of a server that has a token.

import { get, remove } from "./api.js";
import { h } from "./dom.js";
import { form } from "./parts.js";

const session = await get("session").catch(() => null);
if (session?.signed_in) {
  const signOut = () => remove("session").then(() => location.reload());
  document.querySelector(".side").append(form(".stack.sign-out", signOut, h("button.plain", "Sign out")));
}
