import { render } from "preact";
import { useErrorBoundary } from "preact/hooks";

import { App } from "./app";
import { loadReport, type Report } from "./data";

function failure(error: unknown): string {
  return `The report is damaged, or this browser is too old to unpack it: ${String(error)}`;
}

/** Some blocks are unpacked only when they are needed, so the failure may come late. */
function Page(report: Report) {
  const [error] = useErrorBoundary() as [unknown, unknown];
  return error ? <>{failure(error)}</> : <App {...report} />;
}

const page = document.body.appendChild(document.createElement("main"));
try {
  const report = await loadReport();
  document.title = `${report.summary.headline} – vmscope`;
  render(<Page {...report} />, page);
} catch (error) {
  page.textContent = failure(error);
}
