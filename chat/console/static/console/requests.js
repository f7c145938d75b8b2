// Sends a form without leaving the page. A failure throws an Error whose message is the server's reason, if it gave one.
export async function post(form, url = form.action) {
  const response = await fetch(url, { method: "POST", body: new FormData(form) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  // A redirect leads to the sign-in page: the session has run out.
  if (!response?.ok || response.redirected) throw new Error(answer?.detail ?? "");
  return answer;
}
