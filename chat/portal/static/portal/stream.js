// Server-sent events over fetch, because EventSource cannot send a token.
import { request } from "./api.js";

const SILENCE_MS = 50_000; // the server sends something at least every 20 seconds

/** Follows a session until the returned function is called. Each connection resumes after the last message seen. */
export function follow(sessionId, onEvent) {
  const stop = new AbortController();
  let after = 0;
  let connection = null;
  let wake = () => {};

  async function listen() {
    connection = new AbortController();
    const headers = { Accept: "text/event-stream", "Last-Event-ID": after };
    const response = await request("GET", `/api/v1/sessions/${sessionId}/events?peek=true`, { headers, signal: connection.signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = ""; ; ) {
      const watchdog = setTimeout(() => reader.cancel(), SILENCE_MS);
      const { value, done } = await reader.read().finally(() => clearTimeout(watchdog));
      if (done) return;
      const blocks = (rest + value).split("\n\n");
      rest = blocks.pop();
      for (const [, name, json] of blocks.map((block) => block.match(/event: (\w+)\ndata: (.*)/)).filter(Boolean)) {
        const data = JSON.parse(json);
        if (name === "message") after = data.id;
        onEvent(name, data);
      }
    }
  }

  async function keepListening() {
    while (!stop.signal.aborted) {
      // A browser allows six connections to a host, so a tab in the background gives its own up.
      const failure = document.hidden ? null : await listen().catch((error) => error);
      if (failure?.status === 404) return;
      await new Promise((resume) => setTimeout((wake = resume), 1500 + Math.random() * 1500));
    }
  }

  const { signal } = stop;
  document.addEventListener("visibilitychange", () => (document.hidden ? connection?.abort() : wake()), { signal });
  addEventListener("online", () => wake(), { signal });
  keepListening();
  return () => {
    stop.abort();
    connection?.abort();
  };
}
