import "./page.test";
import "./code.test";
