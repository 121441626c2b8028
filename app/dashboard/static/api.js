// Calls to the server. An error that the server gave has a `status`; one without means that it did not answer.

async function call(method, path, body) {
  const sent = body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const reply = await fetch(path, { method, ...sent }).catch(() => {
    throw new Error("The server does not answer.");
  });
  // The session has ended, and the server puts its sign-in page in place of ours.
  if (reply.status === 401) location.reload();
  const content = await reply.json().catch(() => null);
  if (reply.ok) return content;
  const said = content?.detail ?? `the server answered with status ${reply.status}.`;
  throw Object.assign(
    new Error(
      said.replace(/^[a-z]+ /, (word) => (word === "owlsmith " ? word : word[0].toUpperCase() + word.slice(1))),
    ),
    { status: reply.status },
  );
}

export const get = (path) => call("GET", path);
export const post = (path, body) => call("POST", path, body);
/** The address of something that a run has, with a query. */
export const ofRun = (run, what, query = {}) => `dashboard/runs/${run.id}/${what}?${new URLSearchParams(query)}`;
export const remove = (path) => call("DELETE", path);
