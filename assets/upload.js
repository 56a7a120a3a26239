// Streams a file from a dropzone to the upload route, with progress. Dash sees only its id.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);
  let sent = null;

  function show(zone, status, percent = 100) {
    if (status) zone.dataset.status = status;
    else delete zone.dataset.status;
    zone.setAttribute("aria-busy", Boolean(status));
    if (!zone.isConnected) return;
    const bar = { display: status ? "block" : "none", value: status ? percent : 0, animated: percent === 100 };
    set(`${zone.dataset.store}-progress`, bar);
  }

  function post(route, file, body, onProgress) {
    const root = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    const request = new XMLHttpRequest();
    request.open("POST", `${root}${route}?${new URLSearchParams({ name: file.name, size: file.size })}`);
    request.responseType = "json";
    request.upload.onprogress = onProgress;
    return new Promise((resolve) => {
      const lost = { 401: "You have been signed out. Reload the page.", 413: `${file.name} is too large for this server.` };
      request.onloadend = () =>
        resolve(request.response ?? { error: lost[request.status] ?? `${file.name} did not reach the server. Try again.` });
      request.send(body);
    });
  }

  async function upload(zone, files) {
    if (!files.length || zone.dataset.status) return;
    const warn = (message) => window.ridelens.warn(`upload-${Date.now()}`, message);
    if (files.length > 1) return warn("Drop one file at a time.");
    const file = files[0];
    const sending = (percent) => show(zone, `Sending ${file.name}… ${Math.round(percent)}%`, percent);
    sending(0);
    let answer = await post("upload-check", file);
    if (!answer.error) answer = await post("upload", file, file, (e) => sending((100 * e.loaded) / e.total));
    show(zone, null);
    if (answer.error) return warn(answer.error);
    if (!zone.isConnected) return warn(`${file.name} was not read, because you left the page. Drop it again.`);
    sent = { zone, id: answer.id, name: file.name };
    set(zone.dataset.store, { data: answer.id });
  }

  // The callback that carries an upload's id is the one reading it.
  document.addEventListener("ridelens-callback", ({ detail }) => {
    if (!sent || !detail.body.includes?.(sent.id)) return;
    const { zone, name } = sent;
    sent = null;
    show(zone, `Reading ${name}…`);
    detail.answered.finally(() => show(zone, null));
  });

  const zoneOf = (event) => event.target.closest?.(".dropzone");
  document.addEventListener("click", (event) => {
    const zone = zoneOf(event);
    if (!zone || zone.dataset.status) return;
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = () => upload(zone, input.files);
    input.click();
  });

  // A file dropped beside the front door's area counts too, and never makes the browser leave.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const zone = zoneOf(event) ?? document.querySelector(".front-door .dropzone");
      zone?.classList.toggle("over", type === "dragover");
      if (zone && type === "drop") upload(zone, event.dataTransfer.files);
    });
  }
})();
