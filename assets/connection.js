// Keeps pages honest when the server goes away: reads are retried, and a lost edit is reported.
(() => {
  const send = window.fetch.bind(window);
  const GONE = [502, 503, 504];
  const PATIENCE = 120_000;
  const set = (id, props) => window.dash_clientside.set_props(id, props);

  function warn(id, message) {
    const shown = { action: "show", id, message, color: "red", autoClose: false };
    set("notifications", { sendNotifications: [{ ...shown, closeButtonProps: { "aria-label": "Close" } }] });
  }
  window.ridelens = Object.assign(window.ridelens || {}, { warn });

  // Drawing a page or a panel changes nothing, so asking again is safe.
  const onlyReads = (body) => /^\{"output":"[^"]*(\.\.page\.children|-poll\.max_intervals)/.test(body);

  function giveUp(message) {
    set("notifications", { hideNotifications: ["reconnecting"] });
    warn("gone", message);
    document.body.classList.add("disconnected");
    return new Response(null, { status: 204 });
  }

  async function call(address, options) {
    const started = Date.now();
    for (let attempt = 0; ; attempt++) {
      const response = await whole(address, options);
      if (response?.status === 401) return giveUp("You have been signed out. Reload the page to sign in again.");
      if (response && !GONE.includes(response.status)) {
        if (attempt) set("notifications", { hideNotifications: ["reconnecting"] });
        return response;
      }
      if (!onlyReads(options.body)) {
        warn("unsaved", "The server did not answer, so your last step may not have been saved. Reload the page to check.");
        return new Response(null, { status: 204 });
      }
      if (Date.now() - started > PATIENCE) {
        return giveUp("The server has not come back. Your saved work is safe. Reload the page once it is running.");
      }
      if (!attempt) warn("reconnecting", "The server is not answering. Trying again…");
      await new Promise((resume) => setTimeout(resume, Math.min(500 * 2 ** attempt, 3000)));
    }
  }

  // A server can die halfway through an answer, so the body is read here.
  async function whole(address, options) {
    try {
      const response = await send(address, options);
      return response.status === 200 ? new Response(await response.blob(), response) : response;
    } catch {
      return null;
    }
  }

  window.fetch = (address, options) => {
    if (!String(address).includes("_dash-update-component")) return send(address, options);
    const answered = call(address, options);
    document.dispatchEvent(new CustomEvent("ridelens-callback", { detail: { body: options.body, answered } }));
    return answered;
  };
})();
