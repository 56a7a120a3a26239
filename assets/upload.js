// Streams a file from a dropzone to the upload route, with progress. Dash sees only its id.
(() => {
  const set = (id, props) => window.dash_clientside.set_props(id, props);

  function upload(zone, file) {
    if (!file) return;
    const store = zone.dataset.store;
    const root = JSON.parse(document.getElementById("_dash-config").textContent).requests_pathname_prefix;
    const request = new XMLHttpRequest();
    request.open("POST", `${root}upload?name=${encodeURIComponent(file.name)}`);
    request.responseType = "json";
    request.upload.onprogress = (event) =>
      set(`${store}-progress`, { display: "block", value: (100 * event.loaded) / event.total });
    request.onloadend = () => {
      set(`${store}-progress`, { display: "none", value: 0 });
      if (request.status === 200) return set(store, { data: request.response.id });
      const message = request.response?.error ?? `${file.name} did not reach the server. Try again.`;
      set("notifications", {
        sendNotifications: [{ action: "show", id: `${Date.now()}`, color: "red", message, autoClose: false }],
      });
    };
    request.send(file);
  }

  const onZone = (type, handle) =>
    document.addEventListener(type, (event) => {
      const zone = event.target.closest?.(".dropzone");
      if (zone) handle(zone, event);
    });

  onZone("click", (zone) => {
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = () => upload(zone, input.files[0]);
    input.click();
  });
  onZone("dragover", (zone, event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  onZone("dragleave", (zone) => zone.classList.remove("over"));
  onZone("drop", (zone, event) => {
    event.preventDefault();
    zone.classList.remove("over");
    upload(zone, event.dataTransfer.files[0]);
  });
})();
