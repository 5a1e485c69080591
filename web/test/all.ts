import "./page.test";
import "./code.test";
import "./threads.test";
