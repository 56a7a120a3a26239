// What components/graph.py cannot do from the server: the theme, the buttons and the wheel.
(() => {
  const INK = /%2327303b/g; // theme.INK inside a data URL
  const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
  const canvases = document.getElementsByClassName("graph-canvas");
  const cyOf = (canvas) => canvas._cyreg?.cy;

  function fit(cy) {
    cy.resize().fit(undefined, 8);
    if (cy.zoom() > 1.15) cy.zoom(1.15).center();
  }

  // A canvas cannot read CSS variables, so they are looked up whenever styles are worked out.
  function dress(canvas) {
    const cy = cyOf(canvas);
    if (!cy || cy.scratch("dressed")) return;
    cy.scratch("dressed", true);
    const image = (node) => node.data("image").replace(INK, encodeURIComponent(colour("--ink")));
    cy.style()
      .selector("node").style({ "background-color": (node) => node.data("fill") || colour("--card") })
      .selector("[label]").style({ color: () => colour("--ink") })
      .selector("node[image]").style({ "background-image": image })
      .update();
    cy.on("mouseover mouseout", "node", (event) => {
      canvas.style.cursor = event.type === "mouseover" ? "pointer" : "";
    });
    cy.on("layoutstop", () => fit(cy));
    new ResizeObserver(() => cy.destroyed() || fit(cy)).observe(canvas);
  }

  new MutationObserver(() => [...canvases].forEach(dress)).observe(document, {
    childList: true,
    subtree: true,
  });
  // Touching the data makes Cytoscape call the functions above again.
  new MutationObserver(() => {
    for (const canvas of canvases) cyOf(canvas)?.elements().data("ink", colour("--ink"));
  }).observe(document.documentElement, { attributeFilter: ["data-mantine-color-scheme"] });

  // The wheel scrolls the page. With Ctrl, or as a pinch, it zooms.
  document.addEventListener(
    "wheel",
    (event) => event.target.closest?.(".graph-canvas") && !event.ctrlKey && event.stopPropagation(),
    { capture: true, passive: true }
  );

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".graph-buttons button");
    if (!button) return;
    const cy = cyOf(button.closest(".graph").querySelector(".graph-canvas"));
    const zoom = (by) =>
      cy.zoom({ level: cy.zoom() * by, renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 } });
    const download = () => {
      const href = cy.png({ full: true, scale: 2, bg: colour("--card") });
      Object.assign(document.createElement("a"), { href, download: "ridelens-graph.png" }).click();
    };
    ({ in: () => zoom(1.3), out: () => zoom(1 / 1.3), fit: () => fit(cy), image: download })[button.value]();
  });
})();
