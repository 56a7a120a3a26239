// The meeting's keys and step buttons.
(() => {
  const meeting = () => document.querySelector(".meeting");
  const steps = () => [...document.querySelectorAll(".meeting-bar button")].map((b) => b.value);
  const fullScreen = () => document.documentElement.requestFullscreen().catch(() => {});

  function move(by) {
    const all = steps();
    const now = all.indexOf(meeting().dataset.step ?? all[0]);
    meeting().dataset.step = all[Math.min(Math.max(now + by, 0), all.length - 1)];
  }

  const keys = {
    ArrowRight: () => move(1),
    PageDown: () => move(1),
    ArrowLeft: () => move(-1),
    PageUp: () => move(-1),
    r: () => window.dash_clientside.lights.reset(),
    f: () => (document.fullscreenElement ? document.exitFullscreen() : fullScreen()),
    Escape: () => document.getElementById("meeting-leave").click(),
  };

  document.addEventListener("keydown", (event) => {
    const act = keys[event.key] ?? keys[event.key.toLowerCase()];
    const inControl = event.target.matches("input") && event.key.startsWith("Arrow");
    if (!meeting() || !act || inControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act();
  });

  // A slider that was dragged gives the arrow keys back; one reached by Tab keeps them.
  document.addEventListener("pointerup", (event) => {
    if (meeting() && event.target.matches("input[type=range]")) event.target.blur();
  });

  document.addEventListener("click", (event) => {
    const step = event.target.closest?.(".meeting-bar button");
    if (step) meeting().dataset.step = step.value;
    if (event.target.closest?.(".present")) fullScreen();
    if (event.target.id === "meeting-leave" && document.fullscreenElement) document.exitFullscreen();
  }, true);
})();
