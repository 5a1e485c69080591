import { render } from "preact";

import { App } from "./app";
import { loadReport } from "./data";

const page = document.body.appendChild(document.createElement("main"));
try {
  const report = await loadReport();
  document.title = `${report.summary.headline} – vmscope`;
  render(<App {...report} />, page);
} catch (error) {
  page.textContent = `The report is damaged, or this browser is too old to unpack it: ${String(error)}`;
}
