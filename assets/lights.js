// The what-if sliders. The server works out every figure; this asks it and paints its answer.
(() => {
  let key = null; // which board the sliders belong to
  let wanted = {}; // by node: a share from its slider, or a whole distribution from a scenario
  let turn = 0; // counts changes of `wanted`
  let awaited = null; // the turn that the server is answering
  let giveUp, settle;

  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const board = () => document.querySelector(".lights");

  // One question at a time: Dash drops an answer once a newer question is on its way.
  function ask() {
    if (awaited !== null || !board()) return;
    awaited = turn;
    setProps("lights-asked", { data: { turn, wanted: { ...wanted } } });
    giveUp = setTimeout(() => (awaited = null), 5000);
  }

  function want(shares, released) {
    wanted = shares;
    turn += 1;
    board().querySelector("#lights-interval .note")?.setAttribute("hidden", "");
    clearTimeout(settle);
    ask();
    if (released) release();
  }

  function release() {
    clearTimeout(settle);
    settle = setTimeout(() => setProps("lights-settled", { data: { turn, wanted } }), 250);
  }

  // Today's share to a whole point, where a slider rests. The two ends stay free to choose.
  function rest(light) {
    const today = Number(light.dataset.today);
    return today % 100 === 0 ? today : Math.min(99, Math.max(1, Math.round(today)));
  }

  function addSlider(track) {
    const light = track.closest(".light");
    const slider = Object.assign(document.createElement("input"), { type: "range" });
    slider.value = rest(light);
    slider.setAttribute("aria-label", track.dataset.slider);
    slider.addEventListener("change", release);
    slider.addEventListener("input", () => {
      const { [light.dataset.node]: _, ...others } = wanted;
      const atRest = Number(slider.value) === rest(light);
      want(atRest ? others : { ...others, [light.dataset.node]: slider.value / 100 });
    });
    track.replaceChildren(slider);
  }

  function write(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  const reset = () => board() && want({}, true);

  document.addEventListener("click", (event) => {
    if (event.target.closest(".lights-reset")) reset();
    const shown = event.target.closest("[data-wanted]");
    if (shown && board()) {
      want(JSON.parse(shown.dataset.wanted), true);
      setProps("dashboard-part", { value: "Lights" });
    }
  });

  window.dash_clientside = Object.assign(window.dash_clientside || {}, {
    lights: {
      reset,
      hiddenBy: (part) => part !== "Lights",

      drawn(drawn) {
        const start = (tries) => {
          const root = document.getElementById(`lights-${drawn.id}`);
          if (!root) return tries && setTimeout(start, 10, tries - 1);
          root.querySelectorAll("[data-slider]").forEach(addSlider);
          clearTimeout(giveUp);
          awaited = null;
          if (drawn.key !== key) wanted = {};
          key = drawn.key;
          if (Object.keys(wanted).length) want(wanted, true);
        };
        start(500);
        return window.dash_clientside.no_update;
      },

      paint(answer) {
        const root = board();
        if (!root || answer?.turn !== awaited) return;
        clearTimeout(giveUp);
        awaited = null;
        const latest = answer.turn === turn;
        if (!latest) ask();
        root.classList.toggle("tried", Object.keys(wanted).length > 0);
        write(root.querySelector(".lights-sentence"), answer.sentence);
        for (const light of root.querySelectorAll(".light")) {
          const face = answer.lights[light.dataset.node];
          if (!face) continue;
          light.dataset.colour = face.colour;
          light.classList.toggle("moved", Boolean(face.moved));
          light.style.setProperty("--share", face.position);
          for (const part of ["word", "share", "detail"]) {
            write(light.querySelector(`.light-${part}`), face[part]);
          }
          const slider = light.querySelector("input");
          if (slider && latest) slider.value = face.moved ? face.position : rest(light);
        }
      },
    },
  });
})();
