// Cells of the list of questions. React keeps users' text as text.
(() => {
  const h = (tag, className, ...children) => React.createElement(tag, { className }, ...children);
  const twoLines = (quiet, first, second) =>
    React.createElement("div", { className: `question-cell${quiet ? " quiet" : ""}` },
      h("span", "", first), h("small", "", second));

  Object.assign((window.dashAgGridComponentFunctions ??= {}), {
    QuestionName: ({ data }) => twoLines(data.quiet, data.label, data.detail),
    QuestionRole: ({ data }) =>
      twoLines(data.quiet, data.role, data.doubted ? h("b", "question-doubted", "To confirm") : data.kind),
    QuestionShare: ({ value }) => `${Math.round(100 * value)}%`,
    QuestionBars: ({ value }) => {
      const most = Math.max(1, ...value.map(([, count]) => count));
      const bars = value.map(([label, count, colour]) => React.createElement("i", {
        title: `${label}: ${count.toLocaleString("en")}`,
        style: { height: `${(100 * count) / most}%`, background: colour },
      }));
      return h("div", "question-bars", ...bars);
    },
  });

  (window.dash_clientside ??= {}).questions = {
    find: (text) => dash_ag_grid.getApi("questions-list").setGridOption("quickFilterText", text),
  };
})();
